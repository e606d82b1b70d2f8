<?php

declare(strict_types=1);

// Redis's own processor time for a write, with 48 listening hosts and with none. The hosts are processes with shared
// memory of their own, and each listens to eight first words. A busy Redis does better than this, because it sends the
// writes of one turn of its event loop in one message.

use Preheat\Cache;
use Preheat\Lock;

$listen = static function (string $dsn): void {
    $cache = new Cache($dsn);
    $words = ['product_', 'user:', 'page:', 'price:', 'menu_', 'shop:', 'review_', 'banner_'];
    $cache->getMany(array_map(static fn(string $word): string => "{$word}0", $words));
    eventually(static fn(): bool => $cache->stats()['coherence'] === 'tracking');
    mark('listening');
    sleep(3600);
};

/** @return array<string, Closure(int): mixed> */
$writes = static function (string $dsn): array {
    [$cache, $lock] = [new Cache($dsn, local: false), new Lock($dsn, 'job')];
    $batch = array_fill_keys(array_map(static fn(int $id): string => "product_{$id}", range(1, 500)), 1);
    return [
        'a session' => static fn(int $id): bool => $cache->set("session:{$id}", Values::row(1)),
        'a lock and its release' => static fn(): bool => $lock->acquire() && $lock->release(),
        'a counter' => static fn(int $id): int => $cache->increment("views:{$id}"),
        "another application's key" => static fn(int $id): bool => $cache->set("invoice_{$id}", Values::row(1)),
        'a cached entry' => static fn(int $id): bool => $cache->set("product_{$id}", Values::row(1)),
        'a batch of 500 cached entries' => static fn(): bool => $cache->setMany($batch),
    ];
};

return static function (Bench $bench) use ($listen, $writes): void {
    [$alone, $heard, $hosts] = [RedisServer::start(), RedisServer::start(), $bench->quick ? 2 : 48];
    $listeners = array_map(static fn(): Child => (new Host())->spawn($listen, $heard->dsn()), range(1, $hosts));
    awaitMark('listening', $hosts);
    $idle = Bench::inRedis($heard, $bench->scaled(250), static fn(): bool => time_nanosleep(0, 20_000_000)) * 50;
    $bench->figure("Redis's time in each second for one idle host", Bench::time($idle / $hosts));
    [$writesAlone, $writesHeard] = [$writes($alone->dsn()), $writes($heard->dsn())];
    foreach (array_keys($writesAlone) as $work) {
        $count = $bench->scaled(str_contains($work, 'cached') ? 300 : 3_000);
        $costs = $bench->rounds([
            'alone' => static fn(): float => Bench::inRedis($alone, $count, $writesAlone[$work]),
            'heard' => static fn(): float => Bench::inRedis($heard, $count, $writesHeard[$work]),
        ], 5);
        $times = $costs['heard'] / $costs['alone'];
        $bench->figure(
            "Redis's time for {$work}, {$hosts} hosts",
            sprintf('%s (%.2f times)', Bench::time($costs['heard']), $times),
            'no host: ' . Bench::time($costs['alone']),
        );
    }
    array_map(static fn(Child $listener) => $listener->kill(), $listeners);
};
