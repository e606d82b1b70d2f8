<?php

declare(strict_types=1);

namespace Preheat\Messaging;

/** @internal Implements DeadLetters::list() as a sift() that removes nothing. */
trait ListsDeadLetters
{
    /** @param callable(DeadLetter): bool $take */
    abstract public function sift(callable $take, int $limit = PHP_INT_MAX): int;

    public function list(int $limit = 100): array
    {
        $letters = [];
        $this->sift(static function (DeadLetter $letter) use (&$letters): bool {
            $letters[] = $letter;
            return false;
        }, $limit);
        return $letters;
    }
}

// Its name in release 0.1.0.
class_alias(ListsDeadLetters::class, 'Preheat\Messaging\ListsBySifting');
