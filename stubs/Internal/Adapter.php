<?php

declare(strict_types=1);

namespace Preheat\Internal;

use Preheat\Cache;

/**
 * What a framework's store needs of a cache beyond its public methods.
 *
 * @internal
 */
final class Adapter
{
    private function __construct() {}

    /**
     * Makes this one object answer as the framework's own store does.
     *
     * @param bool $readsStale get(), getMany() and has() serve an entry in its stale window.
     * @param bool $throws A failure of Redis is a ConnectionException, where it would be a miss or false.
     * @param bool $keepsOldValue A write that failed leaves the old value in Redis.
     * @param ?callable(Job, string): mixed $defer Gets each refresh, and its first key, to run when nobody waits.
     */
    public static function configure(
        Cache $cache,
        bool $readsStale = false,
        bool $throws = false,
        bool $keepsOldValue = false,
        ?callable $defer = null,
    ): void {}

    /** Lets the running loader ask for its own key. That inner load has no lease, and stores nothing. */
    public static function allowReentry(): void {}

    /**
     * Cache::add(), with tags.
     *
     * @param list<string> $tags
     */
    public static function add(Cache $cache, string $key, mixed $value, ?float $ttl = null, array $tags = []): bool {}

    /**
     * Cache::increment(), with the TTL and the tags of a new counter.
     *
     * @param list<string> $tags
     */
    public static function increment(Cache $cache, string $key, int $by, ?float $ttl = null, array $tags = []): int {}

    /** Deletes a key, and says whether it had an entry. Of racing callers, one hears that it had. */
    public static function remove(Cache $cache, string $key): bool {}

    /**
     * Gives an entry a new TTL or value, and keeps the rest. It never undoes another write. False if there is none.
     *
     * @param ?callable(mixed): mixed $change Runs again if the entry changes meanwhile.
     */
    public static function rewrite(Cache $cache, string $key, ?float $ttl = null, ?callable $change = null): bool {}
}
