<?php

declare(strict_types=1);

namespace Preheat\Psr;

use Exception;
use Preheat\Cache;
use Preheat\Internal\ItemMetadata;
use ValueError;

/**
 * Gathers a pool's items, which each have their own TTL and tags, into as few calls as possible.
 *
 * @internal
 */
final class Writes
{
    /** Longer TTLs share a batch within each second, as items saved moments apart do. All get its shortest. */
    private const EXACT_BELOW = 10;

    /** @var array<string, array{values: array<string|int, mixed>, ttl: ?float, tags: list<string>}> */
    private array $batches = [];
    /** @var list<array{string, mixed, ?float, list<string>, int}> Each is sent alone, with its load time. */
    private array $timed = [];
    /** @var list<string> */
    private array $expired = [];

    /**
     * @param list<string> $tags
     * @param int $loadTime In milliseconds, if the entry is to record it.
     */
    public function add(string $key, mixed $value, ?float $ttl, array $tags = [], int $loadTime = 0): void
    {
        if ($ttl !== null && $ttl <= 0) {
            $this->expired[] = $key;
            return;
        }
        if ($loadTime > 0) {
            $this->timed[] = [$key, $value, $ttl, $tags, $loadTime];
            return;
        }
        $batch = serialize([$ttl === null || $ttl < self::EXACT_BELOW ? $ttl : floor($ttl), $tags]);
        $this->batches[$batch] ??= ['values' => [], 'ttl' => $ttl, 'tags' => $tags];
        $this->batches[$batch]['ttl'] = min($ttl, $this->batches[$batch]['ttl']);
        $this->batches[$batch]['values'][$key] = $value;
    }

    /** @return array<string|int, Exception|ValueError|null> The keys that failed, with the cause unless it was Redis. */
    public function send(Cache $cache): array
    {
        $failures = $cache->delete(...$this->expired) ? [] : array_fill_keys($this->expired, null);
        $singles = $this->timed;
        foreach ($this->batches as ['values' => $values, 'ttl' => $ttl, 'tags' => $tags]) {
            try {
                $failures += $cache->setMany($values, $ttl, $tags) ? [] : array_fill_keys(array_keys($values), null);
            } catch (Exception|ValueError) {
                // One value that cannot be stored must not keep the others out.
                foreach ($values as $key => $value) {
                    $singles[] = [(string) $key, $value, $ttl, $tags, 0];
                }
            }
        }
        foreach ($singles as [$key, $value, $ttl, $tags, $loadTime]) {
            try {
                $isStored = $loadTime > 0
                    ? ItemMetadata::set($cache, $key, $value, $ttl, $tags, $loadTime)
                    : $cache->set($key, $value, $ttl, $tags);
                $failures += $isStored ? [] : [$key => null];
            } catch (Exception|ValueError $refusal) {
                $failures[$key] = $refusal;
                // Its old value must not pass for the new one.
                $cache->delete($key);
            }
        }
        return $failures;
    }
}
