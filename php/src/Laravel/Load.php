<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Closure;
use Illuminate\Cache\Events\CacheMissed;
use Illuminate\Cache\Events\WritingKey;
use Illuminate\Container\Container;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Preheat\Entry;
use Preheat\RecursionException;
use Preheat\TimeoutException;
use Throwable;
use ValueError;

/**
 * One call of remember() or flexible(), with the events and the TTL that Laravel's repository would give it.
 *
 * @internal
 */
final class Load
{
    /** @var array<string, array<int, self>> The loads whose callbacks are running for a caller, by their key. */
    private static array $running = [];

    public bool $hasMissed = false;
    /** From then on, the callback can only be running as a refresh. */
    private bool $hasAnswered = false;
    /** Whether the callback has remembered the same key. */
    private bool $wasReentered = false;
    private float $planned = INF;
    /** @var ?array{mixed, float} The callback's value, and the TTL that was asked for it. */
    private ?array $loaded = null;

    public function __construct(
        private readonly Repository|TaggedRepository $repository,
        private readonly mixed $key,
        private readonly mixed $ttl,
        private readonly Closure $callback,
        private readonly ?float $stale,
    ) {}

    public function value(Store $store, bool $alwaysDefer): mixed
    {
        // A TTL that is a function of the value is known only after the load.
        $this->planned = $this->ttl instanceof Closure ? INF : $this->repository->seconds($this->ttl);
        $seconds = $this->planned > 0 ? $this->planned : INF;
        $loader = fn(string $_, Entry $entry): mixed => $this->load($store, $entry);
        try {
            $value = $store->remember($this->key, $seconds, $loader, $this->stale, $alwaysDefer);
        } catch (TimeoutException $timeout) {
            // After a wait that was too long, where Laravel's own store would have answered. The lease's holder stores.
            return $this->hasMissed ? throw $timeout : $this->run()[0];
        } catch (RecursionException $recursion) {
            return $this->hasMissed ? throw $recursion : $this->reenter($store);
        } catch (ValueError $error) {
            throw $this->loaded === null ? $error : Values::refusal($this->loaded[0], $error);
        } finally {
            $this->hasAnswered = true;
        }
        if ($this->loaded !== null) {
            $this->finish($store, ...$this->loaded);
        }
        return $value;
    }

    private function load(Store $store, Entry $entry): mixed
    {
        try {
            [$value, $asked] = $this->loaded = $this->hasAnswered ? $this->run() : $this->runListed($store);
        } catch (Throwable $failure) {
            $container = Container::getInstance();
            if ($this->hasAnswered && $container->bound(ExceptionHandler::class)) {
                $container->make(ExceptionHandler::class)->report($failure);
            }
            throw $failure;
        }
        $seconds = $this->kept($store, $value, $asked);
        if ($seconds <= 0 || $value === null || $seconds !== $this->planned) {
            $seconds > 0 ? $entry->setTtl($seconds) : $entry->skip();
        }
        $life = $this->life($store, $value, $asked);
        $this->repository->dispatchWritten($this->key, $value, $life, WritingKey::class);
        if ($this->hasAnswered) {
            $this->repository->dispatchWritten($this->key, $value, $life);
        }
        return $value;
    }

    /** @return array{mixed, float} */
    private function run(): array
    {
        if (!$this->hasAnswered) {
            $this->hasMissed = true;
            $this->repository->dispatchEvent(CacheMissed::class, $this->key);
        }
        $value = ($this->callback)();
        // A date is nearer now than it was before the load.
        return [$value, $this->repository->seconds($this->ttl instanceof Closure ? ($this->ttl)($value) : $this->ttl)];
    }

    /** @return array{mixed, float} */
    private function runListed(Store $store): array
    {
        $name = $store->fullKey($this->key);
        self::$running[$name][spl_object_id($this)] = $this;
        try {
            return $this->run();
        } finally {
            unset(self::$running[$name][spl_object_id($this)]);
            if (self::$running[$name] === []) {
                unset(self::$running[$name]);
            }
        }
    }

    /**
     * As in Laravel, the inner value is stored, and the outer one replaces it. The write ends the outer lease, so it is
     * left out unless the outer load can be told: a warmer, a batch or a refresh cannot, nor one of several coroutines.
     */
    private function reenter(Store $store): mixed
    {
        $outer = array_values(self::$running[$store->fullKey($this->key)] ?? []);
        [$value, $asked] = $this->run();
        if (count($outer) === 1) {
            $outer[0]->wasReentered = true;
            $this->repository->put($this->key, $value, $this->wholeSeconds($asked));
        }
        return $value;
    }

    private function finish(Store $store, mixed $value, float $asked): void
    {
        if ($asked <= 0) {
            $this->repository->forget($this->key);
            return;
        }
        // The inner write has ended this load's lease, so its commit stored nothing.
        if ($this->wasReentered) {
            $store->put($this->key, $value, $this->wholeSeconds($asked) ?? INF);
        }
        $this->repository->dispatchWritten($this->key, $value, $this->life($store, $value, $asked));
    }

    /** A null never outlives the TTL that was asked for. */
    private function kept(Store $store, mixed $value, float $asked): float
    {
        return $value === null ? min($asked, $store->nullTtl()) : $asked;
    }

    private function life(Store $store, mixed $value, float $asked): float
    {
        return $this->kept($store, $value, $asked) + ($value === null ? 0 : $this->stale ?? 0);
    }

    private function wholeSeconds(float $seconds): ?int
    {
        return $seconds === INF ? null : (int) ceil($seconds);
    }
}
