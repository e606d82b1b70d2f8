<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use BackedEnum;
use UnitEnum;

/**
 * The names under which Laravel's keys and tags are stored.
 *
 * @internal
 */
final class Names
{
    /** A glob for the namespace of any tags. */
    public const ANY_NAMESPACE = '????????????????????????????????????????:';
    /** Leaves room for the namespace. */
    public const LONGEST_KEY = 4000;

    /** Laravel takes ints and enums too. */
    public static function text(mixed $name): string
    {
        return (string) self::value($name);
    }

    /** A key as events give it. */
    public static function value(mixed $name): mixed
    {
        return match (true) {
            $name instanceof BackedEnum => $name->value,
            $name instanceof UnitEnum => $name->name,
            default => $name,
        };
    }

    /** Laravel's names may have any length. */
    public static function of(mixed $name, int $longest = self::LONGEST_KEY): string
    {
        $name = is_string($name) ? $name : self::text($name);
        return $name === '' || strlen($name) > $longest ? 'sha256:' . hash('sha256', $name) : $name;
    }

    /** @return list<string> */
    public static function tags(mixed $names): array
    {
        return array_values(array_map(self::of(...), is_array($names) ? $names : [$names]));
    }

    /**
     * What goes before a key with these tags. As in Laravel's own stores, a key under other tags is another entry.
     *
     * @param ?list<string> $tags
     */
    public static function namespace(?array $tags): string
    {
        return $tags === null ? '' : hash('sha1', serialize($tags)) . ':';
    }

    /** Whether this class made the name, so that it is not a key as the application wrote it. */
    public static function isDerived(string $name): bool
    {
        return preg_match('/^([0-9a-f]{40}:|sha256:[0-9a-f]{64}$)/D', $name) === 1;
    }
}
