--TEST--
Worker copies keep to their limit, and hot keys stay through a scan
--SKIPIF--
<?php needsNativeSpeed();
--INI--
preheat.worker_size=1M
--FILE--
<?php
$cache = newCache();
$workerHits = function (array $keys) use ($cache) {
    $before = $cache->stats()['worker_hits'];
    array_map($cache->get(...), $keys);
    return $cache->stats()['worker_hits'] - $before;
};
$hot = array_map(fn($n) => "hot {$n}", range(1, 50));
foreach ([...$hot, ...range(1, 20_000)] as $number => $key) {
    $cache->set("{$key}", Samples::row($number));
}
same([0, 0, 50], [$workerHits($hot), $workerHits($hot), $workerHits($hot)], 'hits of a first, second and third read');

// 30 MB of copies are offered.
$before = privateMemory();
foreach (range(1, 20_000) as $key) {
    array_map($cache->get(...), [$key, $key, $key, $hot[$key % 50]]);
}
between(0, 2 << 20, privateMemory() - $before, 'the growth');
between(900_000, 1 << 20, $cache->stats()['worker_bytes'], 'the bytes in use');
between(45, 50, $workerHits($hot), 'hot keys with a copy');
$cache->set('newly hot', Samples::row(0));
Samples::workerCopy($cache, 'newly hot');

// A replaced copy goes at once, but for the parts that PHP holds.
$held = [];
$before = memory_get_usage();
foreach (range(1, 2000) as $version) {
    $cache->set('changing', ["version {$version}", str_repeat('x', 20_000)]);
    $held[$version] = array_map($cache->get(...), array_fill(0, 12, 'changing'))[11][0];
}
check(memory_get_usage() - $before < 1 << 20, 'replaced copies are freed');
same(array_map(fn($version) => "version {$version}", range(1, 2000)), array_values($held));

$cache->set('too large', $large = str_repeat('z', 300_000));
same(0, $workerHits(array_fill(0, 40, 'too large')));
same($large, $cache->get('too large'));

same([0, Samples::row(1)], (new Host(['preheat.worker_size' => 0]))->run(function () {
    $cache = newCache();
    $cache->set('row', Samples::row(1));
    $rows = array_map($cache->get(...), array_fill(0, 10, 'row'));
    return [$cache->stats()['worker_hits'], $rows[9]];
}));
echo "ok\n";
?>
--EXPECT--
ok
