<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

use Closure;
use Generator;
use Illuminate\Cache\RedisStore;
use Illuminate\Redis\Connections\Connection;
use ValueError;

/**
 * Laravel's Redis store as the source of a move. Its values and locks are both strings under its prefix. A value is a
 * number or the output of serialize(), and a lock is its owner's bare name.
 *
 * @internal
 */
final class RedisSource implements Source
{
    private readonly Keyspace $values;
    private readonly Keyspace $locks;

    /**
     * @param Closure(string, mixed): bool $isWanted Gets a value's name, and what Redis has under it.
     * @param string $preheatPrefix By default it starts with the Redis store's.
     */
    public function __construct(
        private readonly RedisStore $store,
        private readonly Closure $isWanted,
        private readonly string $preheatPrefix,
    ) {
        $this->values = new Keyspace($store->connection());
        $this->locks = new Keyspace($store->lockConnection());
        if ($store->getPrefix() === '') {
            throw new ValueError(
                "The Redis store has no prefix, so its keys cannot be told from the database's others.",
            );
        }
    }

    /** @return Generator<StoredKey> */
    public function keys(): Generator
    {
        $tags = new RedisTags($this->store);
        foreach ($this->names($this->values) as $name) {
            $stored = $tags->isRecord($name) ? null : $this->values->connection->get($this->prefixed($name));
            if ($this->isValue($stored) && ($this->isWanted)($name, $stored)) {
                yield $tags->identify($name);
            }
        }
    }

    public function times(StoredKey $key): ?array
    {
        $ttl = $this->ttl($this->values, $key->name);
        return $ttl === null ? null : ['ttl' => $ttl, 'flexibleSince' => null];
    }

    public function delete(StoredKey $key): void
    {
        $this->store->forget($key->name);
    }

    /** @return Generator<?string> */
    public function locks(): Generator
    {
        $areApart = !$this->locks->isSameAs($this->values);
        foreach ($this->names($this->locks) as $name) {
            if ($this->hold($name) !== null) {
                yield $name;
            } elseif ($areApart && is_numeric($this->locks->connection->get($this->prefixed($name)))) {
                // A lock whose owner is a number, or else a counter of another store, which must not be moved.
                yield null;
            }
        }
    }

    public function hold(string $name): ?array
    {
        $owner = $this->locks->connection->get($this->prefixed($name));
        // Sessions share the locks' database by default. With the serializer they are bare strings too.
        $isLock =
            is_string($owner)
            && !self::isSerialized($owner)
            && preg_match('/^[^\0-\x1f]{1,256}$/uD', $owner) === 1
            && !(self::isSerializing($this->locks->connection) && Moves::isSession(substr($name, -40), $owner));
        $ttl = $isLock ? $this->ttl($this->locks, $name) : null;
        return $ttl === null ? null : [(string) $owner, $ttl];
    }

    public function deleteTags(): void
    {
        foreach ((new RedisTags($this->store))->names() as $name) {
            $this->store->tags($name)->flush();
        }
    }

    /** @return Generator<string> */
    private function names(Keyspace $keyspace): Generator
    {
        $prefix = $keyspace->prefix() . $this->store->getPrefix();
        $isNested = str_starts_with($this->preheatPrefix, $prefix);
        foreach ($keyspace->scan($prefix, 'string') as $name) {
            $isPreheats = $isNested && str_starts_with($prefix . $name, $this->preheatPrefix);
            if (!$isPreheats && !str_starts_with($name, Mutex::PREFIX)) {
                yield $name;
            }
        }
    }

    private function isValue(mixed $stored): bool
    {
        return self::isSerializing($this->values->connection)
            ? $stored !== null
            : is_string($stored) && self::isSerialized($stored);
    }

    private function ttl(Keyspace $keyspace, string $name): ?float
    {
        $milliseconds = (int) $keyspace->connection->pttl($this->prefixed($name));
        return match (true) {
            $milliseconds === -1 => INF,
            $milliseconds > 0 => $milliseconds / 1000,
            default => null,
        };
    }

    private function prefixed(string $name): string
    {
        return $this->store->getPrefix() . $name;
    }

    private static function isSerialized(string $stored): bool
    {
        $hasType = preg_match('/^(N;|[abdisCEO]:)/', $stored) === 1;
        return is_numeric($stored) || $hasType && in_array($stored[-1], [';', '}'], true);
    }

    /** Since Laravel 11, the store leaves serializing to a connection that does it. */
    public static function isSerializing(Connection $connection): bool
    {
        return method_exists($connection, 'serialized') && $connection->serialized();
    }
}
