<?php

declare(strict_types=1);

namespace Preheat;

/**
 * Rules out keys that do not exist. It lives in plain Redis, and each host checks a copy in shared memory.
 *
 * That copy takes the filter's size, rounded up to a power of two, out of preheat.shm_reserve, and twice that with
 * no address. One check downloads it, on a new host and after a rebuild. Redis holds up to four copies during a
 * rebuild. Its keys have no TTL, so the volatile-* eviction policies spare them.
 */
final class BloomFilter
{
    /**
     * Does not connect. Only rebuild() uses the capacity and the error rate; the other methods follow
     * the filter that was built, so hosts may disagree on them.
     *
     * @param string $name its Redis keys are `preheat-filter:1:{HASH}:PART:NAME`, all in one slot
     * @param float $errorRate the share of absent keys that pass when it holds $capacity keys; from 1e-12 to below 1
     */
    public function __construct(
        #[\SensitiveParameter]
        ?string $dsn,
        string $name,
        int $capacity,
        float $errorRate = 0.01,
    ) {}

    /**
     * Builds a new filter from the keys, one at a time, and swaps it in atomically. Keys that any host
     * adds meanwhile are kept. If anything throws, the old filter stays.
     *
     * The source may take up to an hour for each key, and more keys than the capacity log a warning.
     * Rebuilds of one size may overlap. One of another size makes the earlier ones throw.
     *
     * @param iterable<string|int> $keys
     * @return int the number of keys given
     * @throws ConnectionException
     */
    public function rebuild(iterable $keys): int {}

    /**
     * This host sees the keys at once, and the others within a second. It takes one round trip for each 256.
     *
     * @throws ConnectionException if Redis did not take them; the host keeps them and sends them when it can
     */
    public function add(string ...$keys): void {}

    /** False only for a key that is not in the filter. True while it is unbuilt, evicted or unreachable. */
    public function mightContain(string $key): bool {}

    /** Whether it can rule keys out at the moment. If not, and Redis is up, it needs a rebuild. */
    public function isReady(): bool {}
}
