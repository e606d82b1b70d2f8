<?php

declare(strict_types=1);

use Preheat\Cache;

/** Values that are nested as deeply as a cache allows, in each of the ways that are stored differently. */
final class DeepValues
{
    private const LEVELS = 256;

    /** Stores and reads each on the running stack, at every level of the cache. */
    public static function check(): void
    {
        $shared = 1;
        $plain = [
            'lists' => self::nest(static fn(mixed $inner): array => [$inner]),
            'maps' => self::nest(static fn(mixed $inner): array => ['inner' => $inner]),
        ];
        $all = $plain
        + [
            'properties' => self::nest(static fn(mixed $inner): object => (object) ['inner' => $inner]),
            'hooks' => self::nest(static fn(mixed $inner): object => new HookedLink($inner)),
            'an object in arrays' => self::nest(static fn(mixed $inner): array => [$inner], new stdClass()),
            'references' => self::nest(static fn(mixed $inner): array => [$inner], [&$shared, &$shared]),
        ];
        $prefix = bin2hex(random_bytes(8));
        foreach ($all as $kind => $value) {
            self::roundTrip(new Cache(null, "{$prefix} native:"), $kind, $value);
        }
        foreach ($plain as $kind => $value) {
            self::roundTrip(new Cache(null, "{$prefix} json:", codec: 'json'), $kind, $value);
        }
        $cache = new Cache(null, $prefix);
        foreach ($all as $value) {
            throws(ValueError::class, static fn(): bool => $cache->set('too deep', [$value]), '256 levels');
        }
    }

    /** The core is one level too. */
    public static function nest(Closure $wrap, array|object $value = [1]): mixed
    {
        for ($level = 1; $level < self::LEVELS; $level++) {
            $value = $wrap($value);
        }
        return $value;
    }

    private static function roundTrip(Cache $cache, string $kind, mixed $value): void
    {
        check($cache->set($kind, $value), "{$kind} are stored");
        // Each is held, so that a worker copy has to be duplicated for the next.
        $reads = [];
        while (count($reads) < 6) {
            $reads[] = $cache->get($kind);
            same(self::path($value), self::path(end($reads)), $kind);
        }
    }

    /** The type and the key at each level. PHP's own comparisons would recurse. */
    private static function path(mixed $value): string
    {
        for ($path = ''; is_array($value) || is_object($value); $value = current((array) $value)) {
            $path .= get_debug_type($value) . ' ' . key((array) $value) . ' ';
        }
        return $path . var_export($value, return: true);
    }
}
