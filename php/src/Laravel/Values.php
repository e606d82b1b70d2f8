<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Exception;
use Throwable;
use TypeError;
use ValueError;

/**
 * Where Laravel's Redis store treats a value or an argument otherwise than a Preheat\Cache does.
 *
 * @internal
 */
final class Values
{
    /** PHP's own exception for a value that cannot be serialized, which is what applications catch. */
    public static function refusal(mixed $value, ValueError $error): Throwable
    {
        try {
            serialize($value);
            return $error;
        } catch (Exception $exception) {
            return $exception;
        }
    }

    /** The int that Redis would take the value for, or else the value itself. */
    public static function asCounter(mixed $value): mixed
    {
        return is_numeric($value)
        && filter_var((string) $value, FILTER_VALIDATE_INT) !== false
        && (string) (int) $value === (string) $value
            ? (int) $value
            : $value;
    }

    public static function withoutStoredNulls(array $values): array
    {
        return array_filter($values, static fn(mixed $value): bool => !$value instanceof StoredNull);
    }

    public static function ttl(mixed $seconds): float
    {
        return max(1, floor((float) $seconds));
    }

    public static function step(mixed $value): int
    {
        return is_numeric($value) || is_bool($value) || $value === null
            ? (int) $value
            : throw new TypeError('The step of a counter must be a number, ' . get_debug_type($value) . ' given');
    }
}
