<?php

declare(strict_types=1);

namespace Preheat\Internal;

/**
 * The versioned, checksummed message that carries a batch of keys. Use Queue\WorkQueue.
 *
 * @internal
 */
final class BatchFormat
{
    private function __construct() {}

    /** @param list<string|int> $keys */
    public static function encode(string $job, int $number, array $keys, bool $force, float $minTtl): string {}

    /**
     * @return array{job: string, number: int, keys: list<string>, force: bool, minTtl: float}
     * @throws \ValueError if it is damaged, of a later version, or no batch at all
     */
    public static function decode(string $message): array {}
}
