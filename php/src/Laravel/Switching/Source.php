<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

/**
 * The store that a move empties.
 *
 * @internal
 */
interface Source
{
    /** @return iterable<StoredKey> */
    public function keys(): iterable;

    /**
     * @return ?array{ttl: float, flexibleSince: ?int} Null if it is gone. The TTL may be INF. The time is when a value
     *     of flexible() was made, unless that is a key of its own.
     */
    public function times(StoredKey $key): ?array;

    public function delete(StoredKey $key): void;

    /** @return iterable<?string> The name of each lock that is held, or null for one that cannot be moved. */
    public function locks(): iterable;

    /** @return ?array{string, float} The lock's owner and TTL, or null if it is free. */
    public function hold(string $name): ?array;

    /** Deletes the records of tags, once no value is left. */
    public function deleteTags(): void;
}
