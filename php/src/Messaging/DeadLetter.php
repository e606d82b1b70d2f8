<?php

declare(strict_types=1);

namespace Preheat\Messaging;

/** A message that could not be processed. */
final class DeadLetter
{
    /** @param float $at A Unix time. */
    public function __construct(
        public readonly string $message,
        public readonly string $reason,
        public readonly float $at,
    ) {}
}
