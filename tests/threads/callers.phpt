--TEST--
Threads of one process are separate callers of loads, writes, locks, limiters and trackers
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

use Preheat\{Cache, HotTracker, Lock, Metrics, RateLimiter};

$redis = RedisServer::start();
$request = function () use (&$dsn, &$serverApi): void {
    $name = fn(string $step): string => "{$serverApi} {$dsn} {$step}";
    $cache = new Cache($dsn, prefix: "{$serverApi}:", lockTtl: 100, lockWait: 100);
    $meet = fn(string $step) => barrier($name($step), 4);

    // Each thread's hook hears of that thread's operations alone.
    $heard = [];
    Metrics::hook(function (string $operation) use (&$heard, $name): void {
        $heard[] = $operation;
        mark($name($operation));
    });
    $loaded = $cache->remember('report', 600, function () use ($name): array {
        awaitMark($name('wait'), 3);
        return [THREAD, Samples::row(1)];
    });
    same([1, Samples::row(1), [$loaded[0] === THREAD ? 'load' : 'wait']], [marks($name('load')), $loaded[1], $heard]);
    Metrics::hook(null);

    foreach (range(0, 3) as $writer) {
        $writer === THREAD && $cache->set('price', Samples::row($writer), tags: ["by {$writer}"]);
        $meet("written {$writer}");
        foreach (range(1, 6) as $_) {
            same(Samples::row($writer), $cache->get('price'));
        }
        $meet("read {$writer}");
    }
    THREAD === 0 && $cache->invalidateTags('by 3');
    $meet('invalidated');
    same(null, $cache->get('price'));

    $lock = new Lock($dsn, $serverApi, ttl: 100, autoRenew: true);
    THREAD === 0 && check($lock->acquire(), 'the lock is free');
    $meet('locked');
    THREAD > 0 && same([false, false, false], [$lock->acquire(), $lock->isHeld(), $lock->release()]);
    $meet('tried');
    same(THREAD === 0, $lock->release());

    $limiter = new RateLimiter($dsn, $serverApi, perSecond: 0.001, burst: 30);
    $tracker = HotTracker::frequency($dsn, $serverApi);
    foreach (range(1, 25) as $_) {
        $lock->run(fn() => $cache->set('guarded', $cache->get('guarded', 0) + 1), wait: 100);
        $cache->increment('counted');
        $limiter->tryTake() && mark($name('token'));
        $tracker->record('all');
        $tracker->record('thread ' . THREAD, 2);
    }
    $meet('counted');
    $tracker->flush();
    same([100, 100, 30], [$cache->get('guarded'), $cache->get('counted'), marks($name('token'))]);
    eventually(fn() => [$tracker->score('all'), $tracker->score('thread ' . THREAD)] === [100.0, 50.0], 'the scores');

    // No thread's count of reads overwrites another's.
    $hits = fn(): int => array_sum(array_intersect_key($cache->stats(), array_flip(['worker_hits', 'shared_hits', 'remote_hits'])));
    $meet('idle');
    $before = $hits();
    $meet('noted');
    for ($read = 0; $read < 2000; $read++) {
        $cache->get('report');
    }
    $meet('hit');
    same(8000, $hits() - $before);
    echo '.';
};
foreach (ThreadedPhp::SERVER_APIS as $serverApi) {
    foreach ([null, $redis->dsn(timeout: 30)] as $dsn) {
        same('....', ThreadedPhp::run($request, threads: 4, serverApi: $serverApi), "{$serverApi} on {$dsn}");
    }
}
echo "ok\n";
?>
--EXPECT--
ok
