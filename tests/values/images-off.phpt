--TEST--
With image_size=0 a request keeps copies of its own, and leaves nothing to the next
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
$fpm = Fpm::start(ini: ['preheat.image_size' => 0, 'memory_limit' => '32M']);
$pid = $fpm->run(function () {
    array_map(fn($number) => newCache()->set("{$number}", str_pad("{$number}", 20_000)), range(1, 300));
    newCache()->setMany(ImageTrial::values(1));
    return getmypid();
});
$reread = $fpm->page(function () {
    $cache = newCache();
    $start = [getmypid(), memory_get_usage(), privateMemory(), $cache->stats()['worker_bytes']];
    same(0, $cache->stats()['worker_entries'], 'the copies at the start');
    foreach (ImageTrial::values(1) as $key => $value) {
        Samples::identical($value, Samples::workerCopy($cache, $key));
    }
    array_map(fn($number) => same(str_pad("{$number}", 20_000), Samples::workerCopy($cache, "{$number}")), range(1, 300));
    $stats = $cache->stats();
    between(6e6, 8 << 20, $stats['worker_bytes'], 'worker_bytes');
    same([0, 0, 0], [$stats['image_capacity'], $stats['image_bytes'], $stats['image_entries']]);
    match ($_GET['end']) {
        'return' => null,
        'exit' => exit(serialize([$start])),
        'fatal' => (print serialize([$start])) && eval('class stdClass {}'),
    };
    return $start;
});
$exhaust = $fpm->page(function () {
    for ($all = [];;) {
        $all[] = str_repeat('x', 100_000);
    }
});
$starts = [];
foreach ([1, 2, 3] as $round) {
    foreach (['return', 'exit', 'fatal'] as $end) {
        $body = $fpm->get($reread, ['end' => $end]);
        check(str_starts_with($body, 'a:1:{') && str_contains($body, 'Fatal') === ($end === 'fatal'), "the request ended by {$end}:\n{$body}");
        $starts[] = unserialize(strstr("{$body}\n", "\n", true))[0];
        // The message has the engine's own limit, which the copies had raised.
        contains('Allowed memory size of ' . (32 << 20) . ' bytes', $fpm->get($exhaust));
    }
}
same([$pid], array_unique(array_column($starts, 0)), 'the workers');
same($starts[0][3], $starts[8][3], 'worker_bytes with no copies');
between(-4096, 4096, $starts[8][1] - $starts[2][1], "the growth of PHP's memory");
between(-INF, 4 << 20, $starts[8][2] - $starts[2][2], "the growth of the worker's memory");
echo "ok\n";
?>
--EXPECT--
ok
