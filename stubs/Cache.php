<?php

declare(strict_types=1);

namespace Preheat;

/**
 * A cache-aside over decoded values, the host's shared memory and Redis.
 *
 * Keys are binary-safe and have 1 to 4,096 bytes. Durations are seconds. A null TTL is the cache's
 * own and INF never expires. Trouble with Redis makes a read a miss and a write false.
 */
final class Cache
{
    /**
     * Never connects, and is cheap enough to call on every request.
     *
     * @param ?string $dsn Where Redis is; null for shared memory alone.
     * @param string $prefix The Redis key is exactly prefix . key. At most 512 bytes.
     * @param float $ttl Used where a call's TTL is null.
     * @param float $nullTtl How long a loader's null is remembered; 0: not at all.
     * @param float $jitter Loaded and warmed values live up to this fraction longer.
     * @param bool $local False: Redis only.
     * @param float $lockTtl After this, one waiter takes over a load whose lease has not been renewed.
     * @param float $lockWait After this, and $maxLoadTime, a waiter gets TimeoutException.
     * @param ?HotTracker $tracker Every read is recorded in it.
     * @param float $staleTtl Past its TTL, serve the old value this long while one caller reloads. Outside FPM
     *                        and coroutines, that caller waits and gets the new value. A null is stale
     *                        for $nullTtl at most.
     * @param float $staleIfError Past its TTL, serve the old value this long if the loader throws. The key stays
     *     in Redis for the longer of this and $staleTtl.
     * @param ?BloomFilter $filter Keys that it rules out are null without a load.
     * @param string $codec 'native', or 'json' for bare JSON and __NULL__, shared with other clients. That reads
     *     as json_decode($text, true), and refuses to write objects, enums, INF, NAN and text that is not UTF-8.
     * @param list<class-string>|bool $allowedClasses An entry with an object of another class is a miss.
     * @param float $earlyRefresh Reload a key that is being read before it expires: 1 starts two to
     *     four load times ahead, 2 twice as far, 0 never. The lead is from 20 ms to half the TTL.
     * @param ?float $hotTtl The TTL of keys that the tracker finds hot. A read with under half of it left
     *     extends it. Nulls, values from set() and TTLs that a loader set are left alone.
     * @param ?float $hotMaxAge No extension keeps a value longer than this. Ten times hotTtl by default.
     * @param bool $hotSetComplete Only warming and writes fill the cache: a miss never runs the loader.
     * @param array<string, 'low'|'normal'|'high'> $priorities By the first glob that matches. Low leaves shared
     *     memory first, and high can crowd out the rest.
     * @param list<string> $remoteOnly Globs of keys that the local levels do not keep.
     * @param ?float $maxLoadsPerSecond A cap on loader calls, for the whole fleet.
     * @param ?callable(string): mixed $fallback Answers, without storing, when a key may not be loaded.
     * @param ?float $maxLoadTime A live loader's lease is renewed, and its waiters wait, for this long.
     */
    public function __construct(
        #[\SensitiveParameter]
        ?string $dsn = null,
        string $prefix = 'preheat:',
        float $ttl = 3600,
        float $nullTtl = 60,
        float $jitter = 0.1,
        bool $local = true,
        float $lockTtl = 5,
        float $lockWait = 30,
        ?HotTracker $tracker = null,
        float $staleTtl = 0,
        float $staleIfError = 0,
        ?BloomFilter $filter = null,
        string $codec = 'native',
        array|bool $allowedClasses = true,
        float $earlyRefresh = 0,
        ?float $hotTtl = null,
        ?float $hotMaxAge = null,
        bool $hotSetComplete = false,
        array $priorities = [],
        array $remoteOnly = [],
        ?float $maxLoadsPerSecond = null,
        ?callable $fallback = null,
        ?float $maxLoadTime = null,
    ) {}

    /**
     * Says once how a family of keys is loaded: for load(), loadMany() and any Warmer of this cache.
     *
     * @param string $pattern A glob: * is any run of bytes, ? any one, and \ makes the next literal. The first
     *     that matches serves a key, so defining a glob again changes nothing.
     * @param callable(list<string>): iterable<string|int, mixed> $loader A key that it leaves out is null.
     * @param list<string>|\Closure(string): list<string> $tags For all the keys, or for each.
     * @param ?float $staleTtl Like $ttl and $maxLoadTime, the cache's own if null.
     * @param int $priority The keys of a higher one are warmed first.
     * @param ?int $batchSize The most keys that the loader gets at once. Give 1 if it runs a query for each, so
     *     that no reader waits for the others'.
     */
    public function define(
        string $pattern,
        callable $loader,
        ?float $ttl = null,
        array|\Closure $tags = [],
        ?float $staleTtl = null,
        ?float $maxLoadTime = null,
        int $priority = 0,
        ?int $batchSize = null,
    ): Cache {}

    /**
     * As remember(), by the key's definition.
     *
     * @throws \ValueError if it has none
     * @throws TimeoutException|RecursionException|OverloadException
     */
    public function load(string $key): mixed {}

    /**
     * As rememberMany(), by each key's definition.
     *
     * @param array<string|int> $keys
     * @return array<string|int, mixed>
     * @throws \ValueError if a key has no definition
     * @throws TimeoutException|RecursionException|OverloadException
     */
    public function loadMany(array $keys): array {}

    /**
     * The globs that have been defined, in order.
     *
     * @return list<string>
     */
    public function patterns(): array {}

    /**
     * The key's value. If it is missing, one caller in the fleet runs the loader and the rest wait.
     *
     * A write or delete that comes while the loader runs wins over it. A load that ends ten minutes after its lease,
     * or a tagged one that ends a TTL after it, may not be stored. A loader may use the cache, but two that need each
     * other's key wait until a lease ends.
     *
     * @param callable(string, Entry): mixed $loader Its exception reaches the caller and stores nothing.
     * @param list<string> $tags
     * @throws TimeoutException|RecursionException|OverloadException
     */
    public function remember(string $key, ?float $ttl, callable $loader, array $tags = []): mixed {}

    /**
     * The value of every key, in their order. The loader gets those that nobody else is loading, and only then
     * does the call wait for the rest. Each 10,000 keys are read, leased and stored before the next.
     *
     * @param array<string|int> $keys
     * @param callable(list<string>): iterable<string|int, mixed> $loader A key that it leaves out is null.
     * @param list<string> $tags Given to each value that is loaded.
     * @return array<string|int, mixed>
     * @throws TimeoutException|RecursionException|OverloadException
     */
    public function rememberMany(array $keys, ?float $ttl, callable $loader, array $tags = []): array {}

    /** The key's value, or $default if it is absent or past its TTL. */
    public function get(string $key, mixed $default = null): mixed {}

    /**
     * The hits, by key.
     *
     * @param array<string|int> $keys
     * @return array<string|int, mixed>
     */
    public function getMany(array $keys): array {}

    /** True for a remembered null too. */
    public function has(string $key): bool {}

    /** Seconds until the key's TTL ends; null when it is absent. */
    public function ttl(string $key): ?float {}

    /**
     * Stores for exactly $ttl, with exactly these tags. After false, the old value is gone on this host and goes
     * from Redis once it can be reached.
     *
     * @param list<string> $tags
     */
    public function set(string $key, mixed $value, ?float $ttl = null, array $tags = []): bool {}

    /**
     * Like set() for each, 10,000 keys at a time. False unless all were stored.
     *
     * @param iterable<string|int, mixed> $values
     * @param list<string> $tags
     */
    public function setMany(iterable $values, ?float $ttl = null, array $tags = []): bool {}

    /** Stores only if the key is absent or past its TTL. Atomic. */
    public function add(string $key, mixed $value, ?float $ttl = null): bool {}

    /**
     * Adds to an int atomically, and keeps its TTL. An absent key or a null counts from 0, with the cache's TTL.
     *
     * @throws \ValueError if the value is no int, or the sum would overflow
     * @throws ConnectionException
     */
    public function increment(string $key, int $by = 1): int {}

    /**
     * Runs a database write, which must commit before it returns, and then deletes the entry: also
     * if it throws. The key joins the cache's filter. Returns what the writer returns.
     *
     * @param callable(string): mixed $writer
     * @param bool $replace Store the writer's result instead, unless another write overlapped.
     * @param list<string> $tags For the replacement.
     */
    public function update(
        string $key,
        callable $writer,
        bool $replace = false,
        ?float $ttl = null,
        array $tags = [],
    ): mixed {}

    /** True when the keys are gone, whether or not they were there. */
    public function delete(string ...$keys): bool {}

    /** Like delete(), but an entry's tags stay behind for its next load. It takes one more round trip. */
    public function invalidate(string ...$keys): bool {}

    /** Invalidates every entry that has one of the tags, in constant time. */
    public function invalidateTags(string ...$tags): bool {}

    /**
     * Deletes every key that starts with the prefix and then $keyPrefix.
     *
     * @throws \ValueError if both are empty
     */
    public function clear(string $keyPrefix = ''): bool {}

    /**
     * Counts for this address and prefix, summed over the host, and the state of the local levels.
     *
     * - `hits`: the sum of `worker_hits` (images and worker copies), `shared_hits` and `remote_hits`
     * - `null_hits`: hits whose value was null
     * - `misses`: reads that found nothing, whether they then loaded, waited or gave up
     * - `stale_serves`, `filter_rejections`: values served past their TTL, and keys that the filter ruled out
     * - `loads`, `load_errors`, `loads_shed`: loader calls, those that threw, and those that the cap refused.
     *   A batch is one call
     * - `lease_waits`, `lease_takeovers`: calls that waited for another's load, and leases taken over
     * - `refused_writes`: loaded values that a newer write, delete or invalidation beat
     * - `writes`: keys set, added, incremented or deleted, and tags invalidated
     * - `errors`: keys that Redis or shared memory failed
     * - `worker_bytes`, `worker_entries`, `worker_evictions`: this worker's copies and their index, for all caches
     * - `image_` and `shared_` with `bytes`, `capacity`, `entries` and `evictions`: the host's images and table,
     *   for all caches
     *
     * With an address, also the state of the listener, the thread that hears of changes in Redis:
     *
     * - `coherence`: 'tracking', 'publishing', 'timed' or 'down', which docs/guarantees.md explains
     * - `heartbeat_age`: seconds since the last answered heartbeat was sent
     * - `listener_pid`: the process that listens, or last did
     * - `invalidations`: keys that Redis reported
     * - `gaps`, `handovers`: times that all local entries were invalidated, and that a listener passed its work on
     *   without that
     * - `outage_serves`: values served although Redis could not be asked for them, or for one of their tags
     * - `replay_depth`, `replay_overflows`: failed writes that wait for Redis, and those that found no room
     *
     * @return array<string, int|float|string|null>
     */
    public function stats(): array {}
}

/** Lets a loader choose how its value is stored. */
final class Entry
{
    private function __construct() {}

    /**
     * What a loader of many keys gives in place of a value, to choose how that one key is stored.
     *
     * @param callable(Entry): mixed $loader Returns the value. If it throws in a warm run, that key alone fails.
     */
    public static function loadedBy(callable $loader): Entry {}

    /** Keep this value, even a null, for exactly $ttl. */
    public function setTtl(float $ttl): Entry {}

    /**
     * More tags. If one was invalidated since the load began, the value is not stored. An invalidation that Redis
     * has evicted, never received or had no room to record is missed, so give the tags that are known beforehand to
     * the call instead.
     */
    public function addTags(string ...$tags): Entry {}

    /** Return the value without storing it. */
    public function skip(): Entry {}
}
