--TEST--
A thread that ends gives its memory and its share of the host back
--SKIPIF--
<?php needsThreads();
needsNativeSpeed();
--FILE--
<?php

use Preheat\Cache;

$request = function (): void {
    $cache = new Cache();
    $keys = array_map(strval(...), range(1, 1000));
    REQUEST === 0 && $cache->setMany(array_fill_keys($keys, ['row' => 'text']));
    array_map(fn() => same(array_fill_keys($keys, ['row' => 'text']), $cache->getMany($keys)), range(1, 3));
    $before = $cache->stats()['worker_hits'];
    $cache->getMany($keys);
    check($cache->stats()['worker_hits'] > $before + 500, 'decoded values are served');
    if (REQUEST === 20 || REQUEST === 120) {
        echo privateMemory(), ' ';
    }
};
foreach (ThreadedPhp::SERVER_APIS as $serverApi) {
    $output = ThreadedPhp::run($request, threads: 1, requests: 121, threadLife: 1, serverApi: $serverApi);
    check(preg_match('/^(\d+) (\d+) $/', $output, $memory) === 1, $output);
    between(-INF, 15_000, ($memory[2] - $memory[1]) / 100, "the bytes that a thread of {$serverApi} leaves");
}
echo "ok\n";
?>
--EXPECT--
ok
