<?php

declare(strict_types=1);

use Preheat\Cache;

/** Steps for tests of images. Run them in FPM requests, while no other request reads the same cache. */
final class ImageTrial
{
    public const FILLER_BYTES = 2000;

    /** One of each kind that an image holds. No part equals the same part of another version. */
    public static function values(int $version): array
    {
        $rows = array_map(Samples::row(...), range(10 * $version, (10 * $version) + 1));
        return [
            'rows' => $rows,
            'string' => str_repeat("version {$version} ", 30),
            'objects' => [new Carrier($rows[0], ["hidden {$version}"]), (object) ['row' => $rows[1]], Placement::Top],
        ];
    }

    /** Reads the key once. */
    public static function isHit(Cache $cache, string $key, mixed &$value = null): bool
    {
        $before = $cache->stats()['worker_hits'];
        $value = $cache->get($key);
        $after = $cache->stats();
        return $after['worker_hits'] > $before && $after['worker_entries'] === 0;
    }

    /** Reads the key until the answer is an image, which this request then has pinned. */
    public static function pin(Cache $cache, string $key): mixed
    {
        return eventually(static fn(): ?array => self::pinIfPossible($cache, $key), "an image of {$key}")[0];
    }

    /** @return null|array{mixed} null if enough reads for a crowded ring have met no image */
    public static function pinIfPossible(Cache $cache, string $key): ?array
    {
        for ($read = 0; $read < 12; $read++) {
            if (self::isHit($cache, $key, $value)) {
                return [$value];
            }
        }
        return null;
    }

    public static function filler(string $key): string
    {
        return str_pad('', self::FILLER_BYTES, "{$key} ");
    }

    /** Makes an image of a new key, and does not pin it. */
    public static function addFiller(Cache $cache): void
    {
        $made = static fn(array $stats): int => $stats['image_entries'] + $stats['image_evictions'];
        [$key, $before] = [bin2hex(random_bytes(8)), $made($cache->stats())];
        $cache->set($key, self::filler($key));
        for ($read = 0; $made($stats = $cache->stats()) === $before; $read++) {
            check($read < 1000, 'a new key gets an image');
            same(self::filler($key), $cache->get($key));
        }
        between(0, $stats['image_capacity'], $stats['image_bytes'], 'image_bytes');
    }

    /** Makes images until so many have been evicted that the ring must have gone round this often. */
    public static function churn(int $laps = 3): void
    {
        $cache = new Cache(prefix: 'churn:');
        $start = $cache->stats();
        $evictions = $start['image_entries'] + intdiv($laps * $start['image_capacity'], self::FILLER_BYTES);
        while ($cache->stats()['image_evictions'] < ($start['image_evictions'] + $evictions)) {
            self::addFiller($cache);
        }
    }
}
