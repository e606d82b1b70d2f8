--TEST--
Images share the names of their fields, and hold their own once there is no room for more
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
Fpm::start()->run(function () {
    $cache = newCache();
    $bytesOf = function (string $key, array $value) use ($cache) {
        $cache->set($key, $value);
        $before = $cache->stats()['image_bytes'];
        same($value, Samples::workerCopy($cache, $key));
        return $cache->stats()['image_bytes'] - $before;
    };
    $row = fn(string $stem, int $fields) => array_flip(array_map(fn($n) => "{$stem} {$n}", range(1, $fields)));

    $shared = $bytesOf('a', $row('field', 20));
    check($bytesOf('b', $row(str_repeat('long ', 7), 20)) > $shared + 20 * 56, 'long keys are not shared');
    // One key as data and as a field, in either order.
    $bytesOf('c', [$row('both', 70), $row('both', 3), $row('both', 70), [str_repeat('k', 32) => 1, '' => 2]]);

    // The names run out of room in the middle of a value.
    foreach (range(1, 200) as $number) {
        $bytesOf("many {$number}", [$row("{$number}", 60), $row('field', 2), $row("{$number}", 9)]);
    }
    check($bytesOf('d', $row('later', 20)) > $shared + 20 * 32 - 64, 'a later name is not shared');
    same($shared, $bytesOf('e', $row('field', 20)), 'the bytes of a row with early names');

    $changed = $cache->get('a');
    $changed['field 1'] = 'new';
    unset($changed['field 2']);
    same(['field 1' => 'new'] + array_slice($row('field', 20), 2), $changed);
    same($row('field', 20), $cache->get('a'));
});
echo "ok\n";
?>
--EXPECT--
ok
