<?php

declare(strict_types=1);

namespace Preheat;

/** What the caches of this host are doing. No figure holds a password. */
final class Metrics
{
    private function __construct() {}

    /**
     * The host's figures in Prometheus's text format, version 0.0.4. It asks nothing of Redis.
     *
     * In a label, a backslash is doubled, and control characters and bytes that are not UTF-8 are \xNN. Past 158 bytes
     * it is cut and ends in \~ and a hash. A cache with no address has address="memory". Counts are exact, but the
     * lists of keys can miss one that arrives at the same instant as another.
     */
    public static function prometheus(): string {}

    /**
     * The same figures as an array. Keys and prefixes in it are escaped, so it is always valid JSON.
     *
     * @return array{
     *     version: int, time: float, host: array, memory: array, caches: list<array>, addresses: list<array>,
     *     breakers: list<array>, hot_keys: list<array>, sales: list<array>, gauges: list<array>, dropped: int,
     *     earnings: list<array>,
     * }
     */
    public static function snapshot(): array {}

    /**
     * Reports a figure as the gauge `preheat_$name`, for $ttl seconds. A host keeps 256 such series.
     *
     * @param string $name Lower-case letters, digits and _.
     * @param array<string, string|int> $labels At most 8.
     */
    public static function gauge(string $name, float $value, array $labels = [], float $ttl = INF): void {}

    /**
     * Sets the one hook of this request, which is called as each load, wait and warm run begins.
     * If it returns a callable, that is called at the end, though not after exit() or a fatal error. What either
     * throws is only logged. A hook may yield, and its own loads are not reported. Null removes it.
     *
     * It gets the operation, and details: `address`, `prefix`, and for
     * - `load`, one call of a loader, also in a refresh or a warm run: `keys`
     * - `wait`, for another caller's load: `keys`, the first that it waited for
     * - `warm`, a run that is not dry: `count`, which is null for a stream of keys
     *
     * @param ?callable('load'|'wait'|'warm', array): (?callable(?\Throwable, ?WarmReport): void) $hook
     */
    public static function hook(?callable $hook): void {}

    /**
     * The snapshots that hosts have published to the cache's address in the last ten seconds, each
     * with its `age`. For a cache with no address, this host's own.
     *
     * @return list<array>
     * @throws ConnectionException
     */
    public static function fleet(Cache $cache): array {}

    /**
     * What warming has earned at the cache's address: in all for each key family, and for each family of the
     * latest runs, newest first. A run also has its name, `run`, and the time at which it `started`.
     *
     * Unnamed runs that start in the same second are one. The counts last for a week after their last change: 256
     * families, and the latest 1,024 pairs of a run and a family (512 with no address). Hosts report their reads once
     * a second, so a shorter script with memory of its own is not counted.
     *
     * @param int $runs The most rows to return for runs.
     * @return array{
     *     families: list<array{
     *         prefix: string, family: string, warmed: int, read: int, loads_saved: float, seconds_saved: float,
     *     }>,
     *     runs: list<array>,
     * }
     * @throws ConnectionException
     */
    public static function earnings(Cache $cache, int $runs = 100): array {}

    /**
     * Where a key is cached, and in what state. It counts no read, keeps no copy and tells no tracker.
     *
     * @return array{
     *     key: string, full_key: string, node: ?string, levels: list<'shared'|'redis'>, foreign: bool,
     *     awaits_replay: bool, score: ?float, lease: ?array{state: 'loading'|'paused'|'overdue', left: float},
     *     entry: ?array{
     *         state: 'fresh'|'stale'|'invalidated', bytes: int, null: bool, age: ?float, ttl: float,
     *         expires_in: float, tags: list<array{name: string, invalidated: bool}>,
     *     },
     * }
     * @throws ConnectionException
     */
    public static function inspect(Cache $cache, string $key): array {}

    /**
     * The facts about Redis that `preheat doctor` judges; null for a cache with no address.
     *
     * @param int $scan About how many keys of each primary to measure.
     * @throws ConnectionException If neither Sentinel nor the cluster names a primary.
     */
    public static function probe(Cache $cache, int $scan = 100_000): ?array {}

    /**
     * The least that a Redis user needs for this cache and all other features, as rules of `ACL SETUSER`.
     *
     * @return list<string>
     */
    public static function aclRules(Cache $cache): array {}
}
