<?php

declare(strict_types=1);

namespace Preheat\Monitor;

/** @internal Arithmetic on the parts of snapshots. */
final class Figures
{
    /**
     * Adds up arrays of numbers of one shape, at any depth.
     *
     * @param array<array> $arrays
     */
    public static function sum(array $arrays): array
    {
        $sum = [];
        foreach ($arrays as $array) {
            foreach ($array as $name => $value) {
                $sum[$name] = is_array($value) ? self::sum([$sum[$name] ?? [], $value]) : ($sum[$name] ?? 0) + $value;
            }
        }
        return $sum;
    }

    /** How fast each count grew. One that `$before` lacks began at zero. */
    public static function rates(array $now, array $before, float $seconds): array
    {
        foreach ($now as $name => $value) {
            $now[$name] = is_array($value)
                ? self::rates($value, $before[$name] ?? [], $seconds)
                : max(0, $value - ($before[$name] ?? 0)) / $seconds;
        }
        return $now;
    }

    /** The share of the reads that `$name` counts; null with no reads. */
    public static function share(?array $counts, string $name = 'hits'): ?float
    {
        $reads = ($counts['hits'] ?? 0) + ($counts['misses'] ?? 0);
        return $reads > 0 ? $counts[$name] / $reads : null;
    }

    /**
     * Estimated as Prometheus does: evenly within a bucket, and no further than the last bound.
     *
     * @param list<float> $bounds
     * @param list<int|float> $counts One more than the bounds.
     */
    public static function quantile(float $quantile, array $bounds, array $counts): ?float
    {
        $rank = $quantile * array_sum($counts);
        if ($rank <= 0) {
            return null;
        }
        foreach ($bounds as $bucket => $bound) {
            if ($rank <= $counts[$bucket]) {
                $lower = $bounds[$bucket - 1] ?? 0;
                return $lower + ((($bound - $lower) * $rank) / $counts[$bucket]);
            }
            $rank -= $counts[$bucket];
        }
        return $bounds[count($bounds) - 1] ?? null;
    }

    /**
     * Makes one row of the rows that agree in `$fields`.
     *
     * @param list<string> $fields
     * @param callable(non-empty-list<array>): array $merge Gives the fields that differ from the first row's.
     * @return list<array>
     */
    public static function merge(array $rows, array $fields, callable $merge): array
    {
        $groups = [];
        foreach ($rows as $row) {
            $groups[serialize(array_intersect_key($row, array_flip($fields)))][] = $row;
        }
        $groups = array_values($groups);
        return array_map(static fn(array $group): array => array_replace($group[0], $merge($group)), $groups);
    }

    /**
     * The rows of the list `$name` in each of `$parents`, with the parent's `$inherited` fields.
     *
     * @return list<array>
     */
    public static function rows(array $parents, string $name, string ...$inherited): array
    {
        $rows = [];
        foreach ($parents as $parent) {
            foreach ((array) $parent[$name] as $row) {
                $rows[] = array_intersect_key($parent, array_flip($inherited)) + $row;
            }
        }
        return $rows;
    }

    public static function highestFirst(array $rows, string $field): array
    {
        usort($rows, static fn(array $one, array $other): int => $other[$field] <=> $one[$field]);
        return $rows;
    }
}
