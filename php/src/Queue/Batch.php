<?php

declare(strict_types=1);

namespace Preheat\Queue;

use Preheat\Internal\BatchFormat;
use ValueError;

/** Some keys of a job, as one message carries them. */
final class Batch
{
    /** @param list<string> $keys */
    public function __construct(
        public readonly string $job,
        public readonly int $number,
        public readonly array $keys,
        public readonly bool $force,
        public readonly float $minTtl,
    ) {}

    /** @throws ValueError if the message is damaged, of a later version, or no batch at all */
    public static function from(string $message): self
    {
        return new self(...BatchFormat::decode($message));
    }

    public static function tryFrom(string $message): ?self
    {
        try {
            return self::from($message);
        } catch (ValueError) {
            return null;
        }
    }
}
