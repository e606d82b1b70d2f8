<?php

declare(strict_types=1);

// What it costs when a thousand coroutines wait for one load, in the first 3 s, when they poll most often.

use Preheat\Cache;
use Swoole\Coroutine;
use Swoole\Event;

return static function (Bench $bench): void {
    $work = '1,000 coroutines wait for one load: the worker and Redis';
    if (!extension_loaded('swoole')) {
        $bench->skip($work, 'PREHEAT_SWOOLE does not name a swoole.so');
        return;
    }
    [$server, $size] = [RedisServer::start(), $bench->scaled(1000)];
    $busySeconds = static function () use ($server): float {
        $own = getrusage();
        return (
            $own['ru_utime.tv_sec']
            + $own['ru_stime.tv_sec']
            + (($own['ru_utime.tv_usec'] + $own['ru_stime.tv_usec']) / 1e6)
            + (float) $server->info('used_cpu_user')
            + (float) $server->info('used_cpu_sys')
        );
    };
    $cache = new Cache($server->dsn(), lockTtl: 60);
    $share = 0.0;
    $loader = static function () use ($cache, $size, $bench, $busySeconds, &$share): string {
        while ($cache->stats()['lease_waits'] < $size) {
            Coroutine::sleep(0.01);
        }
        [$before, $start] = [$busySeconds(), now()];
        Coroutine::sleep($bench->quick ? 0.1 : 3);
        $share = ($busySeconds() - $before) / (now() - $start);
        return 'loaded';
    };
    foreach (range(0, $size) as $_) {
        Coroutine::create(static fn() => same('loaded', $cache->remember('slow', 60, $loader)));
    }
    Event::wait();
    same(1, $cache->stats()['loads'], 'the loads');
    $bench->figure($work, sprintf('%.1f%% of a core', 100 * $share));
};
