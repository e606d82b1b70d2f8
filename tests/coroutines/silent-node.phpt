--TEST--
An unresponsive node delays no coroutine that needs another
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php

require __DIR__ . '/coroutines.inc';

use Preheat\Cache;

$ring = Ring::start(2);
$cache = new Cache($ring->dsn(), prefix: '', local: false);
$cache->setMany(array_combine(range(1, 200), range(1, 200)));
[$behind, $beside] = array_map(fn($node) => $node->call('RANDOMKEY'), $ring->nodes);
$ring->nodes[0]->pause();
$left = 10;
$results = together(...copies(10, fn() => $cache->get($behind)), ...copies(10, function () use ($cache, $beside, $ring, &$left) {
    $value = $cache->get($beside);
    if (--$left === 0) {
        $ring->nodes[0]->resume();
    }
    return $value;
}));
same([...array_fill(0, 10, (int) $behind), ...array_fill(0, 10, (int) $beside)], $results);
echo "ok\n";
--EXPECT--
ok
