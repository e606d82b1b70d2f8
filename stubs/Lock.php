<?php

declare(strict_types=1);

namespace Preheat;

/**
 * A mutex and read-write lock for the whole fleet, or for the host with no address. Waiters are served
 * in order. It is not re-entrant. Methods throw ConnectionException when Redis cannot be reached.
 *
 * A $wait may be INF, and a call that does not wait cannot jump the line. The Redis key,
 * `preheat-lock:1:{HASH}:claims:NAME`, expires with its last holder or waiter. A release wakes the next waiter at
 * once on the same host, and within about 20 ms on another. One that dies keeps its place for up to 1.5 s.
 * With no address, a host has room for 2,048 holders and waiters in each of 8 shards, and throws past that.
 */
final class Lock
{
    /**
     * Does not connect.
     *
     * @param string $name any 1 to 4,096 bytes
     * @param float $ttl how long a hold lasts unless it is renewed; may be INF
     * @param ?string $owner up to 256 bytes, random by default; give another object's to release or renew its hold
     * @param bool $autoRenew renew holds every third of $ttl until they are released, or this object or request ends.
     *     A forked child renews nothing
     */
    public function __construct(
        #[\SensitiveParameter]
        ?string $dsn,
        string $name,
        float $ttl = 30,
        ?string $owner = null,
        bool $autoRenew = false,
    ) {}

    /** Takes the lock alone. False if it could not be had within $wait seconds. */
    public function acquire(float $wait = 0): bool {}

    /** Takes the lock along with other readers. False if it could not be had within $wait seconds. */
    public function acquireShared(float $wait = 0): bool {}

    /**
     * Takes the lock alone, calls $callback, and releases the lock however the call ends.
     * If that fails, or the hold has gone meanwhile, it is only logged.
     *
     * @template T
     * @param callable(): T $callback
     * @return T
     * @throws TimeoutException if the lock could not be had within $wait seconds
     */
    public function run(callable $callback, float $wait = 30): mixed {}

    /**
     * Like run(), along with other readers.
     *
     * @template T
     * @param callable(): T $callback
     * @return T
     * @throws TimeoutException
     */
    public function runShared(callable $callback, float $wait = 30): mixed {}

    /** Ends one of this owner's holds. False if it has none. */
    public function release(): bool {}

    /** Ends every hold, whoever owns it. False if there was none. */
    public function forceRelease(): bool {}

    /** Makes this owner's holds last $ttl seconds from now, by default the lock's own TTL. False if it has none. */
    public function renew(?float $ttl = null): bool {}

    /** Whether this owner holds the lock now. */
    public function isHeld(): bool {}

    /** This object's owner token. */
    public function owner(): string {}

    /** The owner that holds the lock (of several readers, any one), or null if it is free. */
    public function currentOwner(): ?string {}
}
