<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Closure;
use Preheat\Entry;
use Symfony\Component\Cache\CacheItem;

/**
 * Symfony's adapters must return its final CacheItem, which has no public way to be made or read. Its own adapters
 * bind closures to it too.
 *
 * @internal
 */
final class Items
{
    public static function make(string $key, bool $isHit = false, mixed $value = null): CacheItem
    {
        static $make = null;
        $make ??= Closure::bind(
            static function (string $key, bool $isHit, mixed $value): object {
                $item = new CacheItem();
                [$item->key, $item->isHit, $item->value, $item->isTaggable] = [$key, $isHit, $value, true];
                return $item;
            },
            null,
            CacheItem::class,
        );
        return $make($key, $isHit, $value);
    }

    /** Passes on what a callback has set on its item. */
    public static function copyToEntry(CacheItem $item, Entry $entry): void
    {
        $ttl = self::ttl($item);
        if ($ttl !== null) {
            $ttl > 0 ? $entry->setTtl($ttl) : $entry->skip();
        }
        $entry->addTags(...self::tags($item));
    }

    /** Seconds left, which may be zero or less. Null stands for the pool's default. */
    public static function ttl(CacheItem $item): ?float
    {
        $expiry = ((array) $item)["\0*\0expiry"];
        // Symfony's proxies write 0 for "never".
        return match (true) {
            $expiry === null => null,
            $expiry === 0 => INF,
            default => $expiry - microtime(true),
        };
    }

    /** @return list<string> */
    public static function tags(CacheItem $item): array
    {
        return array_values(((array) $item)["\0*\0newMetadata"][CacheItem::METADATA_TAGS] ?? []);
    }
}
