<?php

declare(strict_types=1);

namespace Preheat\Psr;

/**
 * What the PSR-6 pool and the Symfony adapter share: items that wait for commit(), unless they are deleted first.
 *
 * The class that uses it has a Preheat\Cache as `$cache`.
 *
 * @internal
 * @template Item
 * @require-implements \Psr\Cache\CacheItemPoolInterface
 */
trait DeferredItems
{
    /** @var array<string|int, Item> */
    private array $deferred = [];

    public function __destruct()
    {
        $this->commit();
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
        // @mago-expect analysis:non-existent-property,mixed-method-access
        return $this->cache->delete(...$keys);
    }
}
