<?php

declare(strict_types=1);

namespace Preheat;

/** Loads keys before they are needed. It waits for no other load, and never overwrites a newer write. */
final class Warmer
{
    /**
     * @param int $batchSize The most keys that a loader gets at once.
     * @param ?float $keysPerSecond A cap on the keys given to loaders, in all runs of this object.
     * @param int $retries How often a batch that fails is tried again, with back-off.
     * @param ?callable(mixed $value, string $key, Entry $entry): mixed $transform Returns what to store for
     *     each loaded value that is not null. $entry lets it drop the value, or set its TTL and tags.
     *     If it throws, that key alone fails.
     * @param ?callable(string): string $rename Turns each key that it is given into the cache's key.
     */
    public function __construct(
        Cache $cache,
        int $batchSize = 500,
        ?float $keysPerSecond = null,
        int $retries = 2,
        ?callable $transform = null,
        ?callable $rename = null,
    ) {}

    /**
     * Adds a loader. The first whose pattern matches serves a key, and the cache's definitions come last.
     *
     * @param string $pattern A glob: * is any run of bytes, ? any one, and \ makes the next literal.
     * @param callable(list<string>): iterable<string|int, mixed> $loader A key that it leaves out is cached as null.
     * @param int $priority The keys of a higher one are warmed first.
     * @param list<string>|\Closure(string): list<string> $tags An entry that is given none keeps those that it had.
     */
    public function register(
        string $pattern,
        callable $loader,
        ?float $ttl = null,
        int $priority = 0,
        array|\Closure $tags = [],
    ): Warmer {}

    /**
     * Loads the keys that are missing or have under $minTtl left; all of them with $force.
     *
     * @param iterable<string|int> $keys Read one at a time, so it may be a generator of any length. Priorities
     *     then apply within 50,000 keys.
     * @param ?callable(WarmReport): mixed $progress Gets the report so far after each batch. It may throw, to stop.
     * @param bool $dryRun Load and store nothing, and count the keys that would be loaded as warmed.
     * @param bool $takeOver Also load the keys that another caller is loading, as when that caller may have died.
     * @param string $run Calls with the same name, on any host, are one run in Metrics::earnings().
     */
    public function warm(
        iterable $keys,
        bool $force = false,
        float $minTtl = 0,
        ?callable $progress = null,
        bool $dryRun = false,
        bool $takeOver = false,
        string $run = '',
    ): WarmReport {}

    /**
     * The same for $tracker->hotKeys($limit).
     *
     * @param ?callable(WarmReport): mixed $progress
     * @throws ConnectionException if the tracker cannot be read
     */
    public function warmHot(
        HotTracker $tracker,
        int $limit = 1000,
        bool $force = false,
        float $minTtl = 0,
        ?callable $progress = null,
        bool $dryRun = false,
        string $run = '',
    ): WarmReport {}

    /**
     * How many of the keys a read would answer without a load. No tracker or counter sees these reads.
     *
     * @param iterable<string|int> $keys
     * @param bool $preload Copy those that are cached from Redis to this host's shared memory.
     * @return array{keys: int, cached: int}
     * @throws ConnectionException
     */
    public function coverage(iterable $keys, bool $preload = false): array {}
}

/** What became of the keys of a warm run. The five counts add up to the keys given. */
final class WarmReport
{
    /** Stored. */
    public readonly int $warmed;
    /** Cached as null. */
    public readonly int $absent;
    /** Fresh, repeated, dropped, being loaded by another caller, or superseded by a newer write or delete. */
    public readonly int $skipped;
    /** No loader's pattern matches. */
    public readonly int $unmatched;
    /** Not loaded, or not stored. */
    public readonly int $failed;
    /** @var list<string> The first 100. */
    public readonly array $errors;
    public readonly float $seconds;

    private function __construct() {}
}
