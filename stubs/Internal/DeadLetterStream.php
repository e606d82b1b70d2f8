<?php

declare(strict_types=1);

namespace Preheat\Internal;

/**
 * Messages that could not be processed, in Redis. Use Messaging\DeadLetters.
 *
 * @internal
 */
final class DeadLetterStream
{
    /** @param ?int $capacity Past this many, the oldest are dropped. */
    public function __construct(#[\SensitiveParameter] string $dsn, string $name, ?int $capacity = null) {}

    /** Keeps a message, with why it could not be processed. */
    public function add(string $message, string $reason): void {}

    /** @return array<string, array{message: string, reason: string, at: float}> by id, oldest first */
    public function read(?string $after, int $limit): array {}

    /** Deletes one. */
    public function remove(string $id): void {}

    /** How many there are. */
    public function count(): int {}
}
