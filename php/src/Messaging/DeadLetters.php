<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Countable;

/** Messages that were set aside, oldest first. */
interface DeadLetters extends Countable
{
    public function add(string $message, string $reason): void;

    /**
     * Calls $take with each letter that is there now, and removes those for which it returns true.
     *
     * @param callable(DeadLetter): bool $take
     * @return int how many were removed
     */
    public function sift(callable $take, int $limit = PHP_INT_MAX): int;

    /** @return list<DeadLetter> */
    public function list(int $limit = 100): array;
}
