--TEST--
Cancelling a coroutine ends its call at once and harms no other
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php

require __DIR__ . '/coroutines.inc';

use Preheat\{Cache, PreheatException};
use Swoole\Coroutine;

$redis = RedisServer::start();
$cache = new Cache($redis->dsn(), local: false, lockTtl: 60);
$cache->setMany(['a', 'b', 'c', 'd']);

// The first goes alone and the others share a pipeline.
foreach ([false, true] as $withException) {
    $redis->pause();
    $ids = [];
    $read = function (int $me) use ($cache, &$ids) {
        $ids[$me] = Coroutine::getCid();
        try {
            return $cache->get("{$me}");
        } catch (Throwable $thrown) {
            return $thrown::class;
        }
    };
    $results = together($read, $read, $read, $read, function () use (&$ids, $redis, $withException) {
        Coroutine::sleep(0.02);
        foreach ([0, 2] as $victim) {
            Coroutine::cancel($ids[$victim], $withException);
            same(false, Coroutine::exists($ids[$victim]), 'a cancelled coroutine still being there');
        }
        $redis->resume();
    });
    $class = $withException ? Coroutine\CanceledException::class : PreheatException::class;
    same([$class, 'b', $class, 'd', null], $results);
}

// An application may cancel every coroutine that it does not know.
$redis->pause();
$ids = [];
$read = function (int $me) use ($cache, &$ids) {
    $ids[] = Coroutine::getCid();
    return $cache->get("{$me}", 'miss');
};
same(['a', 'miss', 'miss', null], together($read, $read, $read, function () use (&$ids, $redis) {
    Coroutine::sleep(0.02);
    $unknown = array_diff([...Coroutine::list()], $ids, [Coroutine::getCid()]);
    same(1, count($unknown), 'the pipelines');
    Coroutine::cancel(reset($unknown), true);
    $redis->resume();
}));
echo "ok\n";
--EXPECT--
ok
