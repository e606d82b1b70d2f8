<?php

declare(strict_types=1);

namespace Preheat\Internal;

/**
 * One consumer in a group on Redis Streams. Use Events\RedisStream or Queue\WorkQueue.
 *
 * @internal
 */
final class ConsumerGroup
{
    private function __construct() {}

    /** On the application's stream, whose entries it never deletes. A new group starts at the oldest. */
    public static function ofStream(
        #[\SensitiveParameter]
        string $dsn,
        string $stream,
        string $group,
        float $takeoverAfter,
    ): ConsumerGroup {}

    /** On a queue's three streams, the highest priority first. */
    public static function ofQueue(
        #[\SensitiveParameter]
        string $dsn,
        string $name,
        float $takeoverAfter,
    ): ConsumerGroup {}

    /** @param list<string> $messages Each becomes an entry with the field `message`. */
    public function add(int $position, array $messages): void {}

    /**
     * Takes new entries, and those that another consumer has held for $takeoverAfter.
     *
     * @return array<string, list<string>> names and values in turn, by receipt
     */
    public function take(int $limit, float $wait): array {}

    /** Restarts their takeover timers, and returns the receipts that have not been taken over. */
    public function keep(array $receipts): array {}

    /** Lets any consumer take them after $delay, or $takeoverAfter if that is shorter. */
    public function handBack(array $receipts, float $delay): void {}

    /** They are not delivered again. */
    public function acknowledge(array $receipts): void {}

    /** The entries in its streams. */
    public function length(): int {}
}
