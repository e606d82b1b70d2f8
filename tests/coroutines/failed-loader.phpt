--TEST--
Releasing a failed loader's lease parks too, and the exception arrives unchanged
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php

require __DIR__ . '/coroutines.inc';

use Preheat\{Cache, RecursionException};
use Swoole\Coroutine;

$redis = RedisServer::start();
$cache = new Cache($redis->dsn(), local: false, lockTtl: 600);
$failure = new LogicException('the database is down');
$hasFailed = false;
together(
    function () use ($cache, $redis, $failure, &$hasFailed) {
        $loader = function () use ($cache, $redis, $failure, &$hasFailed) {
            throws(RecursionException::class, fn() => $cache->remember('k', 60, fn() => 1));
            $redis->pause();
            $hasFailed = true;
            throw $failure;
        };
        same($failure, throws(LogicException::class, fn() => $cache->remember('k', 60, $loader)));
        same(null, $failure->getPrevious());
        same('next', $cache->remember('k', 60, fn() => 'next'));
    },
    function () use ($redis, &$hasFailed) {
        while (!$hasFailed) {
            Coroutine::sleep(0.005);
        }
        tick();
        $redis->resume();
    },
);
same(0, $cache->stats()['errors']);
echo "ok\n";
--EXPECT--
ok
