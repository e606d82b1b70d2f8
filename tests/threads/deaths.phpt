--TEST--
A request that dies in a loader or a lock leaves other threads nothing to wait for
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

use Preheat\{Cache, Lock};

$redis = RedisServer::start();
$request = function () use (&$dsn): void {
    $cache = new Cache($dsn, lockTtl: 1000, maxLoadTime: 2000);
    $lock = new Lock($dsn, 'lock ' . REQUEST, ttl: 1000, autoRenew: true);
    $event = "{$dsn} inside " . REQUEST;
    if (THREAD === 1) {
        awaitMark($event);
        same('taken over', $cache->remember('key ' . REQUEST, 60, fn() => 'taken over'));
        check($lock->acquire(wait: 30), 'the lock is released');
        echo '.';
        return;
    }
    ini_set('display_errors', '0');
    $load = fn(Closure $end) => $lock->run(fn() => $cache->remember('key ' . REQUEST, 60, function () use ($end, $event): void {
        mark($event);
        $end();
    }));
    match (REQUEST) {
        0 => $load(fn() => exit()),
        1 => $load(fn() => eval('class stdClass {}')),
        2 => $load(function (): never {
            for (set_time_limit(1); true; Samples::row(1));
        }),
        3 => [($fiber = new Fiber($load))->start(Fiber::suspend(...)), eval('class stdClass {}')],
    };
    echo 'survived';
};
foreach ([null, $redis->dsn(timeout: 30)] as $dsn) {
    same('....', ThreadedPhp::run($request, threads: 2, requests: 4, threadLife: 2));
}
contains('Maximum execution time', logged());
echo "ok\n";
?>
--EXPECT--
ok
