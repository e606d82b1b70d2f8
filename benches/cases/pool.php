<?php

declare(strict_types=1);

// A pool of 48 FPM workers that are recycled. A request builds its cache and reads 50 of 20,000 rows by popularity.
// A round is 48,000 requests, two at a time, and includes the making of every image. Private memory is a worker's
// peak RssAnon, less that of a worker that builds no Cache.

use Preheat\Cache;

return static function (Bench $bench): void {
    [$workers, $lifetime, $rows] = [48, $bench->quick ? 100 : 1000, 20_000];
    $zipf = new Zipf($rows);
    $requests = array_map(static fn(): string => implode('-', $zipf->draw(50)), range(1, $workers * $lifetime));

    // igbinary comes first, so that it runs right after preheat.
    $pools = [];
    $loads = [];
    foreach (array_reverse(array_slice(Peers::APCU, 0, 2)) as $name => $ini) {
        $pools[$name] = Fpm::start($workers, $ini, ["pm.max_requests = {$lifetime}"]);
        Peers::fillApcu($pools[$name], 'row', $rows);
        $loads[$name] = new PoolLoad($pools[$name], $workers, $requests);
    }

    $dsn = RedisServer::start()->dsn();
    (new Cache($dsn))->setMany(Values::keyed('row', $rows));
    $fill = static function () use ($dsn, $rows): void {
        $cache = new Cache($dsn);
        Local::keep($cache, 'row_1');
        foreach (array_chunk(preg_filter('/^/', 'row_', range(1, $rows)), 1000) as $keys) {
            $cache->getMany($keys);
        }
    };
    $ours = new PoolLoad($pools['APCu, igbinary'], $workers, $requests, ['dsn' => $dsn]);
    // APCu's round recycles every worker that listens to Redis, so the host has dropped its entries by the next.
    $round = static function () use ($pools, $fill, $ours): float {
        $pools['APCu, igbinary']->run($fill);
        return $ours();
    };

    // Few rounds, because a shorter one would leave out part of a worker's life.
    $means = $bench->rounds(['preheat' => $round, ...$loads], 3);
    $loads = ['preheat' => $ours, ...$loads];
    $medians = array_map(static fn(PoolLoad $load): float => $load->medianTime(), $loads);
    $bench->ratio(
        '48 FPM workers: build the `Cache`, read 50 of 20,000 rows',
        $means['preheat'],
        array_slice($means, 1),
    );
    $bench->ratio('The median request of that pool', $medians['preheat'], array_slice($medians, 1));

    // No worker of the pool without a serializer has ever built a Cache.
    $added = ($loads['preheat']->privateMemory() - $loads['APCu, no serializer']->privateMemory()) / (1 << 20);
    $bench->figure('Private memory added to a worker of that pool', sprintf('%.2f MiB', $added));
};
