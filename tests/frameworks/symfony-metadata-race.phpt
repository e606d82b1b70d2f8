--TEST--
An item's value and metadata are those of one write, while other FPM workers replace both images
--SKIPIF--
<?php needsFpm(); ?>
--FILE--
<?php
$fpm = Fpm::start(4);
// The window opens when a worker is descheduled between its two look-ups, and the others go on writing.
$page = $fpm->page(function (): array {
    $cache = new Preheat\Cache();
    for ($torn = [], $end = microtime(true) + 0.25; microtime(true) < $end;) {
        $stamp = random_int(1, 100_000);
        Preheat\Internal\ItemMetadata::set($cache, 'item', $stamp, 5000, [], $stamp);
        for ($read = 0; $read < 5000; $read++) {
            $item = Preheat\Internal\ItemMetadata::get($cache, 'item');
            $item[0] === $item[1]['ctime'] || $torn[] = $item;
        }
    }
    return $torn;
});
foreach (array_map(fn() => $fpm->send($page), range(1, 16)) as $request) {
    same([[]], unserialize($request->body()));
}
check($fpm->run(fn() => (new Preheat\Cache())->stats()['image_entries']) > 0, 'images were read');
echo "ok\n";
?>
--EXPECT--
ok
