<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Closure;
use Generator;
use Illuminate\Cache\Events\CacheHit;
use Illuminate\Cache\Events\CacheMissed;
use Preheat\Entry;
use Preheat\TimeoutException;

/**
 * The keys of one definition in a call of loadMany(). Each may have its own tags.
 *
 * @internal
 */
final class BatchLoad
{
    /** @var array<string|int, string> By their stored names. */
    private array $keys = [];
    /** @var array<string|int, true> By stored name. */
    private array $missed = [];
    private bool $isLoading = false;

    /** @param Closure(?list<string>): (Repository|TaggedRepository) $under The repository of some tags, for events. */
    public function __construct(
        private readonly Store $store,
        private readonly Definition $definition,
        private readonly Closure $under,
    ) {}

    public function add(string $key): void
    {
        $this->keys[$this->definition->storedName($key)] = $key;
    }

    /** @return array<string|int, mixed> By key. */
    public function values(): array
    {
        $found = $this->find(array_map(strval(...), array_keys($this->keys)));
        $values = [];
        foreach ($this->keys as $name => $key) {
            $values[$key] = $found[$name];
            if (!isset($this->missed[$name])) {
                $this->repositoryOf($key)->dispatchEvent(CacheHit::class, $key, $found[$name]);
            }
        }
        return $values;
    }

    /** @param list<string> $names */
    private function find(array $names): array
    {
        try {
            return $this->store->rememberMany(
                $names,
                $this->definition->ttl,
                $this->entries(...),
                $this->definition->staleTtl,
            );
        } catch (TimeoutException $timeout) {
            // As in remember(), a caller that has waited too long loads for itself.
            $found = $this->isLoading
                ? throw $timeout
                : Values::withoutStoredNulls($this->store->open()->getMany($names));
            return $found + $this->load(array_values(array_diff($names, array_keys($found))));
        }
    }

    /** @param list<string> $names */
    private function entries(array $names): Generator
    {
        foreach ($this->load($names) as $name => $value) {
            yield $name => Entry::loadedBy(fn(Entry $entry): mixed => $this->keep($this->keys[$name], $value, $entry));
        }
    }

    /** @param list<string> $names */
    private function load(array $names): array
    {
        $keys = [];
        foreach ($names as $name) {
            $keys[] = $key = $this->keys[$name];
            $this->missed[$name] = true;
            $this->repositoryOf($key)->dispatchEvent(CacheMissed::class, $key);
        }
        $this->isLoading = true;
        $values = $this->definition->values($keys);
        $this->isLoading = false;
        return array_combine($names, array_map(static fn(string $key): mixed => $values[$key] ?? null, $keys));
    }

    private function keep(string $key, mixed $value, Entry $entry): mixed
    {
        $entry->addTags(...$this->definition->tags($key) ?? []);
        $seconds = $this->definition->applyTtl($entry, $value, $this->store->nullTtl());
        $this->repositoryOf($key)->dispatchWritten($key, $value, $seconds);
        return $value;
    }

    private function repositoryOf(string $key): Repository|TaggedRepository
    {
        return ($this->under)($this->definition->tags($key));
    }
}
