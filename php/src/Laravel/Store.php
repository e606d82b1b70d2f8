<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Contracts\Cache\LockProvider;
use Illuminate\Contracts\Cache\Store as StoreContract;
use Illuminate\Contracts\Redis\Factory;
use Illuminate\Redis\Connections\Connection as RedisConnection;
use Preheat\Cache;
use Preheat\ConnectionException;
use Preheat\HotTracker;
use Preheat\Internal\Adapter;
use Preheat\Warmer;
use RuntimeException;
use SensitiveParameter;
use ValueError;

use function is_string;

/** Laravel's cache store over a Preheat\Cache. tags() gives a view of it whose entries carry those tags. */
final class Store implements StoreContract, LockProvider, FlushesLocks
{
    /** The views share it. A clone has its own. */
    private Caches $caches;
    private string $role = Caches::ENTRIES;
    /** @var list<string> */
    private array $tags = [];
    private string $namespace = '';

    /** @param array $options The arguments of Preheat\Cache, by name. */
    public function __construct(#[SensitiveParameter] array $options, ?Location $location = null)
    {
        $this->caches = new Caches($location ? $options : $options + ['dsn' => null], $location ?? new Location());
    }

    public function __clone(): void
    {
        $this->caches = clone $this->caches;
    }

    public function cache(): Cache
    {
        return $this->caches->plain();
    }

    public function tracker(): ?HotTracker
    {
        return $this->caches->option('tracker');
    }

    /** How long a loader's null is remembered. */
    public function nullTtl(): float
    {
        return $this->caches->option('nullTtl');
    }

    /** @internal A warmer of the definitions. It takes a key as the application writes it, or as it is stored. */
    public function warmer(mixed ...$options): Warmer
    {
        return new Warmer($this->cache(), ...$options + ['rename' => $this->storedKey(...)]);
    }

    /** The name that the tracker and the commands have for a key: after the digest of its tags, if it has any. */
    public function storedKey(mixed $key): string
    {
        return $this->namespace === '' ? $this->definitions()->storedName(Names::of($key)) : $this->key($key);
    }

    /** @internal Tells a key from those of the other stores and views. */
    public function fullKey(mixed $key): string
    {
        return "{$this->caches->connectionName()} {$this->getPrefix()}{$this->key($key)}";
    }

    /** @internal */
    public function definitions(): Definitions
    {
        return $this->caches->definitions;
    }

    /**
     * @internal
     * @return ?list<string> Null unless this is a view from tags().
     */
    public function viewTags(): ?array
    {
        return $this->namespace === '' ? null : $this->tags;
    }

    /** @internal A view for one of the roles of Caches. */
    public function inRole(string $role): self
    {
        $view = clone $this;
        [$view->caches, $view->role] = [$this->caches, $role];
        return $view;
    }

    public function get(mixed $key): mixed
    {
        // The usual case of key() and open(), written out: each call would add a tenth to a hit.
        $isPlain = is_string($key) && $key !== '' && !isset($key[Names::LONGEST_KEY]);
        $cache = $this->caches->open[$this->role] ?? $this->open();
        $value = $cache->get($isPlain ? $this->namespace . $key : $this->key($key));
        return $value instanceof StoredNull ? null : $value;
    }

    public function many(array $keys): array
    {
        $names = array_map($this->key(...), $keys);
        $hits = Values::withoutStoredNulls($this->open()->getMany($names));
        return array_combine(
            array_map(Names::text(...), $keys),
            array_map(static fn(string $name): mixed => $hits[$name] ?? null, $names),
        );
    }

    public function remember(
        mixed $key,
        float $seconds,
        Closure $loader,
        ?float $staleSeconds = null,
        bool $alwaysDefer = false,
    ): mixed {
        $cache = $this->loading($staleSeconds, $alwaysDefer);
        while (true) {
            $value = $cache->remember($this->key($key), $seconds, $loader, $this->tags);
            if ($value !== StoredNull::Value) {
                return $value;
            }
            $cache->delete($this->key($key));
        }
    }

    /**
     * @internal
     * @param list<string|int> $names As they are stored.
     */
    public function rememberMany(array $names, float $seconds, Closure $loader, ?float $staleSeconds): array
    {
        $cache = $this->loading($staleSeconds, false);
        while (true) {
            $values = $cache->rememberMany($names, $seconds, $loader);
            $nulls = array_keys($values, StoredNull::Value, true);
            if ($nulls === []) {
                return $values;
            }
            $cache->delete(...array_map(strval(...), $nulls));
        }
    }

    public function put(mixed $key, mixed $value, mixed $seconds): bool
    {
        try {
            return $this->open()->set($this->key($key), $value ?? $this->null(), Values::ttl($seconds), $this->tags);
        } catch (ValueError $error) {
            throw Values::refusal($value, $error);
        }
    }

    public function putMany(array $values, mixed $seconds): bool
    {
        $entries = [];
        foreach ($values as $key => $value) {
            $entries[$this->key($key)] = $value ?? $this->null();
        }
        try {
            return $entries !== [] && $this->open()->setMany($entries, Values::ttl($seconds), $this->tags);
        } catch (ValueError $error) {
            throw Values::refusal($values, $error);
        }
    }

    public function forever(mixed $key, mixed $value): bool
    {
        return $this->put($key, $value, INF);
    }

    public function add(mixed $key, mixed $value, mixed $seconds): bool
    {
        try {
            return Adapter::add(
                $this->open(),
                $this->key($key),
                $value ?? $this->null(),
                Values::ttl($seconds),
                $this->tags,
            );
        } catch (ValueError $error) {
            throw Values::refusal($value, $error);
        }
    }

    /**
     * @param float $seconds The TTL of a new counter.
     * @throws ValueError if the value is no integer, or would overflow. The repository answers that with false.
     */
    public function increment(mixed $key, mixed $value = 1, float $seconds = INF): int
    {
        [$cache, $key, $step] = [$this->open(), $this->key($key), Values::step($value)];
        try {
            return Adapter::increment($cache, $key, $step, $seconds, $this->tags);
        } catch (ValueError) {
            // Redis counts on '5' and 5.0 too.
            Adapter::rewrite($cache, $key, change: Values::asCounter(...));
            return Adapter::increment($cache, $key, $step, $seconds, $this->tags);
        }
    }

    public function decrement(mixed $key, mixed $value = 1): int
    {
        $step = Values::step($value);
        return $step === PHP_INT_MIN
            ? throw new ValueError('Cannot increment by the opposite of PHP_INT_MIN')
            : $this->increment($key, -$step);
    }

    public function touch(mixed $key, mixed $seconds): bool
    {
        return Adapter::rewrite($this->open(), $this->key($key), Values::ttl($seconds));
    }

    /** Whether the key was there. */
    public function forget(mixed $key): bool
    {
        if ($this->role === Caches::SESSIONS || $this->role === Caches::LIMITS) {
            return Adapter::remove($this->open(), $this->key($key));
        }
        try {
            $mayBeLock = $this->namespace === '' && $this->caches->areLocksKeys();
            $isRemoved = Adapter::remove($this->caches->of(Caches::STRICT), $this->key($key));
            return $isRemoved || $mayBeLock && $this->lock($key)->clear();
        } catch (ConnectionException $failure) {
            return $this->role === Caches::STRICT ? throw $failure : false;
        }
    }

    public function flush(): bool
    {
        if ($this->namespace !== '') {
            return $this->open()->invalidateTags(...$this->tags);
        }
        $hasLimits = $this->role !== Caches::SESSIONS && $this->caches->hasSeparateLimits();
        try {
            return $this->open()->clear() && (!$hasLimits || $this->caches->of(Caches::LIMITS)->clear());
        } catch (ConnectionException $failure) {
            return $this->role === Caches::ENTRIES ? false : throw $failure;
        }
    }

    public function tags(mixed $names): TaggedRepository
    {
        $names = is_array($names) ? $names : func_get_args();
        $view = $this->inRole($this->role);
        $view->tags = Names::tags($names);
        $view->namespace = Names::namespace($view->tags);
        return new TaggedRepository($view, new TagSet($view, $names));
    }

    /** There is nothing to prune: a tag keeps no list of its entries. */
    public function flushStaleTags(): void {}

    public function lock(mixed $name, mixed $seconds = 0, mixed $owner = null): Lock
    {
        [$caches, $owner] = [$this->caches, $owner === null ? null : (string) $owner];
        $name = $caches->lockPrefix() . Names::of($name);
        $lock = new Lock($caches->lockDsn(), $name, $seconds, $owner, $caches->lockConnectionName());
        if ($this->role === Caches::STRICT) {
            // The failover store moves on only if this method throws.
            $lock->isOwnedBy(null);
        }
        return $lock;
    }

    public function restoreLock(mixed $name, mixed $owner): Lock
    {
        return $this->lock($name, 0, $owner);
    }

    /** Ends every preheat lock in the lock connection's database, which Laravel's Redis store would empty. */
    public function flushLocks(): bool
    {
        if (!$this->hasSeparateLockStore()) {
            throw new RuntimeException(
                'Flushing locks is only supported when the lock store is separate from the cache store.',
            );
        }
        // With local levels, this host would from now on hear of every write to a lock.
        $dsn = $this->caches->lockDsn();
        return (new Cache($dsn, Lock::KEY_PREFIX, local: $dsn === null))->clear();
    }

    public function hasSeparateLockStore(): bool
    {
        return $this->caches->lockConnectionName() !== $this->caches->connectionName();
    }

    public function getPrefix(): string
    {
        return $this->caches->prefix();
    }

    public function setPrefix(mixed $prefix): void
    {
        $this->caches->setPrefix((string) $prefix);
    }

    public function setConnection(mixed $connection): void
    {
        $this->caches->setConnection(Names::text($connection));
    }

    public function setLockConnection(mixed $connection): self
    {
        $this->caches->setLockConnection($connection === null ? null : Names::text($connection));
        return $this;
    }

    /** Laravel's own manager, for code that goes on to run Redis commands. */
    public function getRedis(): Factory
    {
        return Container::getInstance()->make('redis');
    }

    public function connection(): RedisConnection
    {
        return $this->getRedis()->connection($this->caches->connectionName());
    }

    public function lockConnection(): RedisConnection
    {
        return $this->getRedis()->connection($this->caches->lockConnectionName());
    }

    /** Laravel takes ints, enums and strings of any length. */
    public static function name(mixed $name): string
    {
        return Names::of($name);
    }

    /** @internal The cache of this view's role. */
    public function open(): Cache
    {
        return $this->caches->of($this->role);
    }

    private function loading(?float $staleSeconds, bool $alwaysDefer): Cache
    {
        return $staleSeconds === null
            ? $this->open()
            : $this->caches->flexible($this->role, $staleSeconds, $alwaysDefer);
    }

    private function key(mixed $key): string
    {
        return $this->namespace . Names::of($key);
    }

    private function null(): ?StoredNull
    {
        return $this->caches->option('codec') === 'json' ? null : StoredNull::Value;
    }
}
