<?php

declare(strict_types=1);

namespace Preheat\Psr;

use Preheat\Cache;
use Preheat\Internal\Extension;
use Psr\Cache\CacheItemInterface;
use Psr\Cache\CacheItemPoolInterface;
use ValueError;

/** PSR-6, for versions 1 to 3 of the interfaces. An item with no expiry gets the cache's own TTL. */
final class CachePool implements CacheItemPoolInterface
{
    /** @var array<string|int, CacheItem> */
    private array $deferred = [];

    public function __construct(
        private readonly Cache $cache,
    ) {
        Extension::check();
    }

    public function __destruct()
    {
        $this->commit();
    }

    public function getItem(mixed $key): CacheItem
    {
        $key = Arguments::key($key);
        if (isset($this->deferred[$key])) {
            return $this->deferredItem($key);
        }
        // No stored value can be this object, so it marks a miss.
        $value = $this->cache->get($key, $this);
        return $value === $this ? new CacheItem($key) : new CacheItem($key, true, $value);
    }

    /** @return iterable<string, CacheItem> */
    public function getItems(array $keys = []): iterable
    {
        $keys = array_unique(Arguments::keys($keys));
        $hits = $this->cache->getMany($keys);
        $items = [];
        foreach ($keys as $key) {
            $items[$key] = isset($this->deferred[$key])
                ? $this->deferredItem($key)
                : new CacheItem($key, array_key_exists($key, $hits), $hits[$key] ?? null);
        }
        return $items;
    }

    public function hasItem(mixed $key): bool
    {
        $key = Arguments::key($key);
        return isset($this->deferred[$key]) ? $this->deferredItem($key)->isHit() : $this->cache->has($key);
    }

    public function clear(): bool
    {
        $this->deferred = [];
        return (new SimpleCache($this->cache))->clear();
    }

    public function deleteItem(mixed $key): bool
    {
        return $this->deleteItems([$key]);
    }

    public function deleteItems(array $keys): bool
    {
        $keys = Arguments::keys($keys);
        foreach ($keys as $key) {
            unset($this->deferred[$key]);
        }
        return $this->cache->delete(...$keys);
    }

    public function save(CacheItemInterface $item): bool
    {
        if (!$item instanceof CacheItem) {
            return false;
        }
        unset($this->deferred[$item->getKey()]);
        return $this->store([$item]);
    }

    public function saveDeferred(CacheItemInterface $item): bool
    {
        if (!$item instanceof CacheItem) {
            return false;
        }
        $this->deferred[$item->getKey()] = clone $item;
        return true;
    }

    public function commit(): bool
    {
        [$items, $this->deferred] = [$this->deferred, []];
        return $this->store($items);
    }

    private function deferredItem(string $key): CacheItem
    {
        $item = $this->deferred[$key];
        return ($item->ttl() ?? INF) > 0 ? new CacheItem($key, true, $item->get()) : new CacheItem($key);
    }

    /** @param array<CacheItem> $items */
    private function store(array $items): bool
    {
        $writes = new Writes();
        foreach ($items as $item) {
            $writes->add($item->getKey(), $item->get(), $item->ttl());
        }
        $failures = $writes->send($this->cache);
        foreach (array_filter($failures) as $cause) {
            throw $cause instanceof ValueError ? InvalidArgumentException::from($cause) : $cause;
        }
        return $failures === [];
    }
}
