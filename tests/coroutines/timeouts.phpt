--TEST--
Coroutines time out together, and none gets a late reply
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php

require __DIR__ . '/coroutines.inc';

use Preheat\Cache;
use Swoole\Coroutine;

$redis = RedisServer::start();
$cache = new Cache($redis->dsn(timeout: 0.3, breaker_failures: 0), local: false);
eventually(fn() => $cache->setMany(['a' => 'A', 'b' => 'B']));
$redis->pause();
// They come one by one, so there are more pipelines than may be in flight.
$misses = together(...copies(40, function (int $me) use ($cache) {
    Coroutine::sleep(0.002 * ($me + 1));
    return $cache->get('a', 'miss');
}));
same(array_fill(0, 40, 'miss'), $misses);
$redis->resume();
same(array_fill(0, 40, 'B'), together(...copies(40, fn() => eventually(fn() => $cache->get('b')))));
echo "ok\n";
--EXPECT--
ok
