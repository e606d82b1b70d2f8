<?php

declare(strict_types=1);

namespace Preheat;

/** A cache's entries in a local file, to refill a cold Redis without the database. */
final class Snapshot
{
    /**
     * Touches neither the file nor Redis.
     *
     * @param ?HotTracker $tracker Its hottest keys are saved and loaded too. By default the cache's, if that has one.
     */
    public function __construct(Cache $cache, string $path, ?HotTracker $tracker = null) {}

    /**
     * Replaces the file atomically, though never by one with no entries. Its mode is 0600.
     *
     * @param ?iterable<string|int> $keys By default, all under the cache's prefix.
     * @param ?callable(int, null): mixed $progress Gets the entries so far. It may throw, to stop.
     * @param bool $dryRun Only count the entries.
     * @return array{entries: int, bytes: int, hotKeys?: int}
     * @throws \ValueError|ConnectionException and the old file is kept
     */
    public function save(?iterable $keys = null, ?callable $progress = null, bool $dryRun = false): array {}

    /**
     * Checks the whole file, and stores nothing.
     *
     * @return array{savedAt: float, entries: int, expired: int}
     * @throws \ValueError if it is damaged, older than $maxAge, or of another codec or a later version
     */
    public function verify(?float $maxAge = null): array {}

    /**
     * Verifies the file, then stores each entry with its deadline, unless its key holds anything (`kept`)
     * or Redis does not show its tags to be unchanged (`void`). Deadlines follow the hosts' wall clocks. The cache
     * may have another prefix than the one that was saved, and the tracker needs the same policy and span.
     *
     * @param bool $trustTags Assume that a tag is unchanged if Redis has no record of its invalidation.
     * @param ?callable(int, int): mixed $progress Gets the entries done, and of how many. It may throw, to stop.
     * @return array{savedAt: float, entries: int, stored: int, kept: int, expired: int, void: int, hotKeys?: int}
     * @throws \ValueError|ConnectionException
     */
    public function load(?float $maxAge = null, bool $trustTags = false, ?callable $progress = null): array {}
}
