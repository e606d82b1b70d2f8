<?php

declare(strict_types=1);

/**
 * Ways in which PHP writes into an array without first copying it, however many hold it.
 *
 * An object that is cast from an array uses that array as its properties. Each writer here reaches those
 * properties by a path that does not separate them. They are for a Samples::row(), as Handling's are.
 */
final class InPlaceWriters
{
    /** @return array<string, Closure(Closure(): array): mixed> */
    public static function all(): array
    {
        $writers = [
            'foreach by reference over a replaced object' => self::iterate(...),
            'foreach that only takes references' => static fn(Closure $read): object => self::iterate($read, false),
            'array_walk over a replaced object' => static fn(Closure $read): object => self::swap($read, 'array_walk'),
            'array_walk_recursive over a replaced object' => static fn(Closure $read): object => self::swap(
                $read,
                'array_walk_recursive',
            ),
            'array_walk over a cast' => static fn(Closure $read): object => self::walk($read, 'array_walk'),
            'array_walk_recursive over a cast' => static fn(Closure $read): object => self::walk(
                $read,
                'array_walk_recursive',
            ),
            'array_walk that changes only numbers' => self::renumber(...),
            'mb_convert_variables on a cast' => self::convert(...),
        ];
        foreach ($writers as $name => $write) {
            $writers["{$name}, two levels down"] = static fn(Closure $read): object => $write(
                static fn(): array => $read()['sizes']['xl'],
            );
        }
        return $writers;
    }

    private static function iterate(Closure $read, bool $assigns = true): object
    {
        $object = (object) ['first' => 1, 'second' => 2];
        $isReplaced = false;
        foreach ($object as &$value) {
            if ($assigns) {
                $value = str_repeat('written ', 3);
            }
            if (!$isReplaced) {
                [$object, $isReplaced] = [(object) $read(), true];
            }
        }
        return $object;
    }

    private static function swap(Closure $read, string $walk): object
    {
        $object = (object) ['first' => 1, 'second' => 2];
        $isReplaced = false;
        $walk($object, static function (mixed &$value) use (&$object, &$isReplaced, $read): void {
            $value = str_repeat('written ', 3);
            if (!$isReplaced) {
                [$object, $isReplaced] = [(object) $read(), true];
            }
        });
        return $object;
    }

    private static function walk(Closure $read, string $walk): object
    {
        $object = (object) $read();
        $walk($object, static function (mixed &$value): void {
            $value = [$value];
        });
        return $object;
    }

    /** Leaves the array's size, keys and types as they were. */
    private static function renumber(Closure $read): object
    {
        $object = (object) $read();
        array_walk($object, static function (mixed &$value): void {
            $value = is_int($value) ? $value + 1 : $value;
        });
        return $object;
    }

    private static function convert(Closure $read): object
    {
        $object = (object) $read();
        mb_convert_variables('UTF-16', 'UTF-8', $object);
        return $object;
    }
}
