<?php

declare(strict_types=1);

/** Rows are cached as they are, but those whose key starts with 'object' are cached as objects. */
final class ChaosValue
{
    /** What is cached for a row of the ledger. */
    public static function of(array $row): array|Carrier
    {
        if (!str_starts_with($row['key'], 'object')) {
            return $row;
        }
        return new Carrier(array_slice($row, 0, 2), [(object) ['body' => $row['body']], Placement::Top]);
    }

    /** The reverse. Of an object that is not as it was stored, it gives what the ledger will call torn. */
    public static function row(string $key, mixed $value): mixed
    {
        if (!str_starts_with($key, 'object')) {
            return $value;
        }
        $row = $value instanceof Carrier ? $value->open + ['body' => $value->hidden()[0]->body ?? null] : [];
        return ($row['key'] ?? null) === $key && serialize($value) === serialize(self::of($row)) ? $row : [$value];
    }
}
