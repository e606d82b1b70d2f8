<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

use BadMethodCallException;
use Closure;
use Illuminate\Cache\RedisStore;
use Illuminate\Cache\Repository;
use Illuminate\Contracts\Cache\LockProvider;
use Illuminate\Contracts\Cache\Store as StoreContract;
use InvalidArgumentException;
use Preheat\Laravel\Caches;
use Preheat\Laravel\Names;
use Preheat\Laravel\Repository as PreheatRepository;
use Preheat\Laravel\Store;
use Preheat\Laravel\TagSet;

/**
 * Laravel's Redis store and a preheat store, used as one while a site changes from either to the other.
 *
 * A key is in one of the two, so no copy can become outdated. It is read and written where it is, and a new key goes
 * to the first store. Once the Mover has emptied the second, nothing is written there any more, and servers that know
 * only the first can run beside these.
 *
 * @internal
 * @mago-expect lint:too-many-methods
 */
final class SwitchStore implements StoreContract, LockProvider
{
    /** The Redis store's methods that touch no key of the cache. */
    private const OF_REDIS = ['getRedis', 'connection', 'lockConnection', 'flushStale'];

    /** @var ?array<string|int, string> The preheat store's first prefix, by the Redis store's. */
    private ?array $firstPrefix = null;
    /** @var ?list<string> Null unless this is a view from tags(). */
    private ?array $tags = null;
    private bool $isForLimits = false;

    /**
     * Neither repository dispatches events.
     *
     * @param Repository $preheat Without local levels, which could be a second late in saying where a key is.
     * @param Closure(): Repository $plain The preheat store as the application gets it, which has the definitions.
     */
    public function __construct(
        private Repository $redis,
        private Repository $preheat,
        public readonly bool $isPreheatFirst,
        private readonly Closure $plain,
    ) {}

    /** Sessions change the connection of a clone. */
    public function __clone()
    {
        $this->redis = clone $this->redis;
        $this->preheat = clone $this->preheat;
    }

    /** The others are such as define() and load(), whose entries servers with only the Redis store would not see. */
    public function __call(string $method, array $arguments): mixed
    {
        if (in_array($method, self::OF_REDIS, true)) {
            return $this->redis->{$method}(...$arguments);
        }
        if (!$this->isPreheatFirst) {
            throw new BadMethodCallException("A switch whose first store is Redis has no method {$method}().");
        }
        [$plain, $prefix] = [($this->plain)(), $this->preheatStore()->getPrefix()];
        if ($plain->getStore()->getPrefix() !== $prefix) {
            $plain = clone $plain;
            $plain->setPrefix($prefix);
        }
        return $plain->{$method}(...$arguments);
    }

    /** A write to one store deletes the key in the other, so they must not name the same keys. */
    public function checkPrefixes(): void
    {
        if (str_starts_with($this->getPrefix(), $this->preheatStore()->getPrefix())) {
            throw new InvalidArgumentException(
                "The two stores of a switch would have the same keys. End the preheat store's 'prefix' in 'preheat:'.",
            );
        }
    }

    public function first(): Repository
    {
        return $this->isPreheatFirst ? $this->preheat : $this->redis;
    }

    public function second(): Repository
    {
        return $this->isPreheatFirst ? $this->redis : $this->preheat;
    }

    public function redisStore(): RedisStore
    {
        /** @var RedisStore */
        return $this->redis->getStore();
    }

    public function preheatStore(): Store
    {
        /** @var Store */
        return $this->preheat->getStore();
    }

    /** A view whose preheat store has one of the roles of Caches. */
    public function inRole(string $role): self
    {
        /** @var Repository $preheat */
        $preheat = PreheatRepository::inRole($this->preheat, $role);
        $view = new self($this->redis, $preheat, $this->isPreheatFirst, $this->plain);
        $view->isForLimits = $role === Caches::LIMITS;
        return $view;
    }

    /** Runs a write with phpredis's serializer and compression off, as Redis can add only to a bare number. */
    public function writeCounter(Closure $write): mixed
    {
        $connection = $this->redisStore()->connection();
        return method_exists($connection, 'withoutSerializationOrCompression')
            ? $connection->withoutSerializationOrCompression($write)
            : $write();
    }

    public function mutex(): Mutex
    {
        return new Mutex($this->redisStore());
    }

    public function get(mixed $key): mixed
    {
        // The last read finds a key that was moved between the other two.
        return $this->first()->get($key) ?? $this->second()->get($key) ?? $this->first()->get($key);
    }

    public function many(array $keys): array
    {
        $values = array_fill_keys(array_map(Names::text(...), $keys), null);
        foreach ([$this->first(), $this->second(), $this->first()] as $repository) {
            $missing = array_map(strval(...), array_keys($values, null, true));
            if ($missing !== []) {
                $values = array_replace($values, $repository->many($missing));
            }
        }
        return $values;
    }

    public function put(mixed $key, mixed $value, mixed $seconds): bool
    {
        return $this->write($key, static fn(Repository $to): bool => $to->put($key, $value, max(1, $seconds)));
    }

    public function putMany(array $values, mixed $seconds): bool
    {
        $put = fn(string|int $key): bool => $this->put((string) $key, $values[$key], $seconds);
        return $values !== [] && !in_array(false, array_map($put, array_keys($values)), true);
    }

    public function forever(mixed $key, mixed $value): bool
    {
        return $this->write($key, static fn(Repository $to): bool => $to->forever($key, $value));
    }

    public function add(mixed $key, mixed $value, mixed $seconds): bool
    {
        // A rate limiter adds on every hit. Its busy keys are there already, and must not queue for the mutex.
        return (
            !$this->first()->has($key)
            && !$this->second()->has($key)
            && $this->write($key, static fn(Repository $to): bool => $to->add($key, $value, max(1, $seconds)))
        );
    }

    public function increment(mixed $key, mixed $value = 1): int|bool
    {
        return $this->count($key, static fn(Repository $in): int|bool => $in->increment($key, $value));
    }

    public function decrement(mixed $key, mixed $value = 1): int|bool
    {
        return $this->count($key, static fn(Repository $in): int|bool => $in->decrement($key, $value));
    }

    public function touch(mixed $key, mixed $seconds): bool
    {
        return $this->write($key, static fn(Repository $in): bool => $in->touch($key, max(1, $seconds)));
    }

    public function forget(mixed $key): bool
    {
        $forget = fn(): array => [$this->second()->forget($key), $this->first()->forget($key)];
        return in_array(true, $this->mutex()->forKey($this->tags, Names::text($key), $forget), true);
    }

    public function flush(): bool
    {
        // On a tagged repository, clear() would empty the whole Redis store.
        $flush = fn(Repository $all): bool => $this->tags === null ? $all->clear() : $all->flush();
        $flushBoth = fn(): array => [$flush($this->second()), $flush($this->first())];
        return $this->mutex()->forTags($this->tags ?? [], $flushBoth) === [true, true];
    }

    /** What `cache:prune-stale-tags` calls. */
    public function flushStaleTags(): void
    {
        $this->redis->flushStaleTags();
    }

    public function tags(mixed $names): TaggedSwitchRepository
    {
        $names = is_array($names) ? $names : func_get_args();
        $plain = fn(): Repository => ($this->plain)()->tags($names);
        $view = new self($this->redis->tags($names), $this->preheat->tags($names), $this->isPreheatFirst, $plain);
        $view->tags = array_values(array_map(Names::text(...), $names));
        return new TaggedSwitchRepository($view, new TagSet($view, $names));
    }

    public function lock(mixed $name, mixed $seconds = 0, mixed $owner = null): SwitchLock
    {
        return new SwitchLock($this, Names::text($name), $seconds, $owner === null ? null : (string) $owner);
    }

    public function restoreLock(mixed $name, mixed $owner): SwitchLock
    {
        return $this->lock($name, 0, $owner);
    }

    /** The Redis store's, as setPrefix() can tell the other from it. */
    public function getPrefix(): string
    {
        return (string) $this->redisStore()->getPrefix();
    }

    public function setPrefix(mixed $prefix): void
    {
        $this->firstPrefix ??= [$this->getPrefix() => $this->preheatStore()->getPrefix()];
        $this->redisStore()->setPrefix($prefix);
        $this->preheatStore()->setPrefix($this->firstPrefix[$this->getPrefix()] ?? $prefix);
        $this->checkPrefixes();
    }

    public function setConnection(mixed $connection): void
    {
        $this->redisStore()->setConnection($connection);
        $this->preheatStore()->setConnection($connection);
    }

    public function setLockConnection(mixed $connection): self
    {
        $this->redisStore()->setLockConnection($connection);
        $this->preheatStore()->setLockConnection($connection);
        return $this;
    }

    /** @param Closure(Repository): (int|bool) $change */
    private function count(mixed $key, Closure $change): int|bool
    {
        // Nothing is moved out of the first store, so a counter that is there needs no mutex.
        $isSettled = $this->first()->has($key) && !$this->second()->has($key);
        return $isSettled ? $change($this->first()) : $this->write($key, $change);
    }

    /** @param Closure(Repository): mixed $change */
    private function write(mixed $key, Closure $change): mixed
    {
        return $this->mutex()->forKey($this->tags, Names::text($key), function () use ($key, $change): mixed {
            [$first, $second] = [$this->first(), $this->second()];
            [$holder, $other] = $second->has($key) ? [$second, $first] : [$first, $second];
            // Laravel's rate limiter does this itself, but only for a store that it knows to be on Redis.
            $result = $this->isForLimits
                ? $this->writeCounter(static fn(): mixed => $change($holder))
                : $change($holder);
            // The other may have what has() does not show: a running load, a stale value or a null.
            $other->forget($key);
            return $result;
        });
    }
}
