<?php

declare(strict_types=1);

namespace Preheat\Psr;

use Preheat\Cache;
use ValueError;

/**
 * Gathers a pool's items, which each have their own TTL and tags, into as few calls as possible.
 *
 * @internal
 */
final class Writes
{
    /** Longer TTLs are cut to whole seconds, so that items saved moments apart go in one batch. */
    private const EXACT_BELOW = 10;

    /** @var array<string, array{values: array<string|int, mixed>, ttl: ?float, tags: list<string>}> */
    private array $batches = [];
    /** @var list<string> */
    private array $expired = [];

    /** @param list<string> $tags */
    public function add(string $key, mixed $value, ?float $ttl, array $tags = []): void
    {
        if ($ttl !== null && $ttl <= 0) {
            $this->expired[] = $key;
            return;
        }
        $ttl = $ttl === null || $ttl < self::EXACT_BELOW ? $ttl : floor($ttl);
        $batch = serialize([$ttl, $tags]);
        $this->batches[$batch] ??= ['values' => [], 'ttl' => $ttl, 'tags' => $tags];
        $this->batches[$batch]['values'][$key] = $value;
    }

    /** @throws ValueError for a value that cannot be stored, once the others have been */
    public function send(Cache $cache): bool
    {
        $allDone = $cache->delete(...$this->expired);
        $refusal = null;
        foreach ($this->batches as $batch) {
            try {
                $allDone = $cache->setMany($batch['values'], $batch['ttl'], $batch['tags']) && $allDone;
            } catch (ValueError $refusal) {
                self::sendEach($cache, $batch['values'], $batch['ttl'], $batch['tags']);
            }
        }
        return $refusal === null ? $allDone : throw $refusal;
    }

    /** @param list<string> $tags */
    private static function sendEach(Cache $cache, array $values, ?float $ttl, array $tags): void
    {
        foreach ($values as $key => $value) {
            try {
                $cache->set((string) $key, $value, $ttl, $tags);
            } catch (ValueError) {
                // So that its old value is not served in place of the new one.
                $cache->delete((string) $key);
            }
        }
    }
}
