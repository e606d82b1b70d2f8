<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Closure;
use Preheat\Entry;
use Preheat\Internal\ItemMetadata;
use Preheat\Psr\Writes;
use Symfony\Component\Cache\CacheItem;

use function is_array;

/**
 * Turns entries into Symfony's items and back. Its adapters must return the final CacheItem, which has no public way
 * to be made or read. Its own adapters bind closures to it too.
 *
 * An entry holds the bare value, and the item's tags are its own. From Symfony 6.1, though, TagAwareAdapter gives each
 * tag a version, which it checks itself and must get back. Such a value is stored as [ENVELOPE => [value, metadata]].
 *
 * @internal
 */
final class Items
{
    public const ENVELOPE = "\0preheat-item:1";
    /** The class of Symfony's packed values, from 6.1. */
    private const PACKED_CLASS = "\xA9";
    /** Before that, the one key of an array. It holds the expiry and the load time. */
    private const PACKED_KEY = '/^\x9D.{4}\0.{3}\x5F$/sD';

    /** @param ?array{mixed, array<string, mixed>} $hit The stored value and the entry's metadata. */
    public static function make(string $key, ?array $hit = null): CacheItem
    {
        static $make = null;
        $make ??= Closure::bind(
            static function (string $key, bool $isHit, mixed $value, array $metadata): object {
                $item = new CacheItem();
                $item->key = $key;
                $item->isHit = $isHit;
                $item->value = $value;
                $item->metadata = $metadata;
                $item->isTaggable = true;
                return $item;
            },
            null,
            CacheItem::class,
        );
        if ($hit === null) {
            return $make($key, false, null, []);
        }
        [$value, $metadata] = $hit;
        return is_array($value) && isset($value[self::ENVELOPE])
            ? $make($key, true, $value[self::ENVELOPE][0], $value[self::ENVELOPE][1] + $metadata)
            : $make($key, true, $value, $metadata);
    }

    /**
     * Notes how long the item's callback has taken, if it has set an expiry.
     *
     * @return array<string, int|float> The metadata that it has gained.
     */
    public static function recordLoad(CacheItem $item, float $began): array
    {
        [$expiry, $now] = [self::field($item, 'expiry') ?? 0, microtime(true)];
        if ($expiry <= $now) {
            return [];
        }
        $gained = ['expiry' => $expiry, 'ctime' => max(1, (int) ceil(1000 * ($now - $began)))];
        self::setField($item, 'newMetadata', $gained + self::field($item, 'newMetadata'));
        return $gained;
    }

    /** Passes on what a callback has set on its item, and returns the value to store. */
    public static function copyToEntry(CacheItem $item, Entry $entry): mixed
    {
        [$ttl, $metadata] = [self::ttl($item), self::field($item, 'newMetadata')];
        if ($ttl !== null) {
            $ttl > 0 ? $entry->setTtl($ttl) : $entry->skip();
        }
        if (($metadata['ctime'] ?? 0) > 0) {
            ItemMetadata::setLoadTime($entry, $metadata['ctime']);
        }
        $entry->addTags(...self::tagNames($metadata));
        return self::stored($item->get());
    }

    public static function copyToWrites(CacheItem $item, string $name, Writes $writes): void
    {
        [$ttl, [$value, $packed]] = [self::ttl($item), self::unpack($item->get())];
        $metadata = self::field($item, 'newMetadata') + $packed;
        $loadTime = $metadata['ctime'] ?? 0;
        if (!self::hasVersions($metadata['tags'] ?? null)) {
            self::setField($item, 'metadata', $metadata);
            $writes->add($name, self::stored($value), $ttl, self::tagNames($metadata), $loadTime);
            return;
        }
        $expiry = is_finite($ttl ?? INF) ? ['expiry' => self::field($item, 'expiry')] : [];
        $writes->add($name, self::stored($value, ['tags' => $metadata['tags']] + $expiry), $ttl, [], $loadTime);
    }

    /**
     * ProxyAdapter packs metadata into the value that it saves. Its get() relies on the pool to have undone that.
     *
     * @return array{mixed, array}
     */
    private static function unpack(mixed $value): array
    {
        if (is_object($value) && $value::class === self::PACKED_CLASS) {
            $fields = (array) $value;
            return [$fields['value'], $fields['metadata']];
        }
        $key = is_array($value) && count($value) === 1 ? (string) array_key_first($value) : '';
        return (
            preg_match(self::PACKED_KEY, $key) === 1 ? [$value[$key], (array) unpack('Nctime', $key, 5)] : [$value, []]
        );
    }

    /** A value that only looks like an envelope gets a real one. */
    private static function stored(mixed $value, array $metadata = []): mixed
    {
        $needsEnvelope = $metadata !== [] || is_array($value) && isset($value[self::ENVELOPE]);
        return $needsEnvelope ? [self::ENVELOPE => [$value, $metadata]] : $value;
    }

    /** tag() lists each tag under its own name. TagAwareAdapter lists versions, and an empty list for no tags. */
    private static function hasVersions(?array $tags): bool
    {
        $name = array_key_first($tags ?? []);
        return $tags !== null && ($name === null || (string) $tags[$name] !== (string) $name);
    }

    /** @return list<string> */
    private static function tagNames(array $metadata): array
    {
        return array_map(Names::ofTag(...), array_keys($metadata['tags'] ?? []));
    }

    /** Seconds left, which may be zero or less. Null stands for the pool's default. */
    private static function ttl(CacheItem $item): ?float
    {
        $expiry = self::field($item, 'expiry');
        // Symfony's wrappers write zero for "never".
        return match ($expiry) {
            null => null,
            0, 0.0 => INF,
            default => $expiry - microtime(true),
        };
    }

    private static function field(CacheItem $item, string $name): mixed
    {
        return ((array) $item)["\0*\0{$name}"];
    }

    private static function setField(CacheItem $item, string $name, array $value): void
    {
        static $set = null;
        $set ??= Closure::bind(
            static fn(object $item, string $name, array $value): array => $item->{$name} = $value,
            null,
            CacheItem::class,
        );
        $set($item, $name, $value);
    }
}
