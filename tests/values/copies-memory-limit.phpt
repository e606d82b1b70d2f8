--TEST--
Worker copies take under a quarter of memory_limit, and leave the script all of it
--SKIPIF--
<?php needsNativeSpeed();
--FILE--
<?php
(new Host(['memory_limit' => '32M']))->run(function () {
    $cache = newCache();
    $reread = function () use ($cache) {
        // About 25 MB of copies are offered.
        for ($number = 0; $number < 15_000; $number++) {
            $cache->add("{$number}", Samples::row($number));
            array_map(fn() => same($number, $cache->get("{$number}")['id']), [1, 2, 3]);
        }
        between(6 << 20, 8 << 20, $cache->stats()['worker_bytes'], 'worker_bytes');
    };
    $before = memory_get_usage();
    $reread();
    between(4 << 20, 8 << 20, memory_get_usage() - $before, "the copies' share of PHP's memory");

    $own = array_map(fn($number) => str_pad("{$number}", 100_000), range(1, 270));
    check(memory_get_usage() > 32 << 20, 'the script and the copies together have more than the limit');
    $reread();
    same(['32M', 270], [ini_get('memory_limit'), count($own)]);
});
echo "ok\n";
?>
--EXPECT--
ok
