<?php

declare(strict_types=1);

namespace Preheat\Hyperf\Switching;

use Closure;
use Hyperf\Cache\Driver\DriverInterface;
use Hyperf\Cache\Driver\KeyCollectorInterface;
use Hyperf\Cache\Driver\RedisDriver as HyperfRedisDriver;
use Preheat\Hyperf\LoadsOnce;
use Preheat\Hyperf\RedisDriver;
use Psr\Container\ContainerInterface;
use ReflectionMethod;
use RuntimeException;
use ValueError;

/**
 * Hyperf's RedisDriver and ours, used as one while a site changes from either to the other. The group's `first` is
 * 'redis' or 'preheat'.
 *
 * Values are stored in the first. A read that finds one in the second copies it, and a write deletes it there.
 */
final class SwitchDriver implements DriverInterface, KeyCollectorInterface, LoadsOnce
{
    private readonly HyperfRedisDriver $first;
    private readonly HyperfRedisDriver $second;

    public function __construct(ContainerInterface $container, array $config)
    {
        // A local level could answer with a value that is a second old, and its copy would last.
        $config['preheat']['local'] = false;
        $drivers = [new HyperfRedisDriver($container, $config), new RedisDriver($container, $config)];
        [$this->first, $this->second] = match ($config['first'] ?? null) {
            'redis' => $drivers,
            'preheat' => array_reverse($drivers),
            default => throw new ValueError("a cache group with the SwitchDriver needs 'first': 'redis' or 'preheat'"),
        };
    }

    /** @return array{bool, mixed} */
    public function fetch(string $key, mixed $default = null): array
    {
        $found = $this->first->fetch($key);
        return $found[0] ? $found : $this->copy($key) ?? [false, $default];
    }

    public function get(mixed $key, mixed $default = null): mixed
    {
        return $this->fetch($key, $default)[1];
    }

    public function has(mixed $key): bool
    {
        return $this->fetch($key)[0];
    }

    /** @return array<string|int, mixed> */
    public function getMultiple(mixed $keys, mixed $default = null): iterable
    {
        return array_combine($keys, array_map(fn(string $key): mixed => $this->get($key, $default), $keys));
    }

    public function set(mixed $key, mixed $value, mixed $ttl = null): bool
    {
        // Not setMultiple(): an array turns the key '7' into an int, which Hyperf's driver refuses.
        $set = fn(): bool => $this->first->set($key, $value, $ttl);
        return $this->write($set, fn(): bool => $this->second->delete($key))[1];
    }

    public function setMultiple(mixed $values, mixed $ttl = null): bool
    {
        $keys = array_map(strval(...), array_keys($values));
        $set = fn(): bool => $this->first->setMultiple($values, $ttl);
        return $this->write($set, fn(): bool => $keys !== [] && $this->second->deleteMultiple($keys))[1];
    }

    public function delete(mixed $key): bool
    {
        return $this->deleteMultiple([$key]);
    }

    public function deleteMultiple(mixed $keys): bool
    {
        return in_array(true, $this->write(static fn(DriverInterface $in): bool => $in->deleteMultiple($keys)), true);
    }

    public function clear(): bool
    {
        return $this->clearPrefix('');
    }

    public function clearPrefix(string $prefix): bool
    {
        return !in_array(false, $this->write(static fn(DriverInterface $in): bool => $in->clearPrefix($prefix)), true);
    }

    public function addKey(string $collector, string $key): bool
    {
        return $this->first->addKey($collector, $key);
    }

    /** @return list<string> */
    public function keys(string $collector): array
    {
        return array_values(array_unique([...$this->second->keys($collector), ...$this->first->keys($collector)]));
    }

    public function delKey(string $collector, string ...$key): bool
    {
        return in_array(
            true,
            [$this->second->delKey($collector, ...$key), $this->first->delKey($collector, ...$key)],
            true,
        );
    }

    public function getConnection(): mixed
    {
        return $this->first->getConnection();
    }

    /** @internal */
    public function load(string $key, int $ttl, Closure $method, Closure $isKept): mixed
    {
        [$isHit, $result] = $this->fetch($key);
        if ($isHit) {
            return $result;
        }
        if ($this->first instanceof LoadsOnce) {
            return $this->first->load($key, $ttl, $method, $isKept);
        }
        $result = $method();
        if ($isKept($result)) {
            $this->first->set($key, $result, $ttl);
        }
        return $result;
    }

    /** @internal Empties the second driver, so that servers which have only the first can run beside these. */
    public function clearSecond(): void
    {
        // The copies must still be found by an eviction that goes by a key collector.
        $this->scan('set', function (string $collector): void {
            foreach ($this->second->keys($collector) as $key) {
                $this->first->addKey($collector, $key);
            }
        });
        // Not clear(): Hyperf's finds nothing where the pool has a prefix.
        $this->scan('set', $this->second->delete(...));
        $this->scan('string', $this->second->delete(...));
    }

    /** @param Closure(string): mixed $visit Gets each key of the second driver that has this Redis type. */
    private function scan(string $type, Closure $visit): void
    {
        $redis = $this->second->getConnection();
        $prefix = $redis->_prefix(self::redisKey($this->second, ''));
        $firstPrefix = $redis->_prefix(self::redisKey($this->first, ''));
        $options = ['MATCH', addcslashes($prefix, '\\*?[]') . '*', 'COUNT', 1000, 'TYPE', $type];
        $cursor = '0';
        do {
            [$cursor, $names] = $redis->rawCommand('SCAN', $cursor, ...$options)
            ?: throw new RuntimeException('Redis refuses SCAN with TYPE, which is needed to list the keys');
            foreach ($names as $name) {
                if (strlen($firstPrefix) < strlen($prefix) || !str_starts_with($name, $firstPrefix)) {
                    $visit(substr($name, strlen($prefix)));
                }
            }
        } while ($cursor !== '0');
    }

    /**
     * A copy is checked against its source after it is stored, so a write must reach the source before the copy.
     * Servers with the drivers in the other order copy the other way, which is why the second is written twice.
     *
     * @return array{bool, bool, bool}
     */
    private function write(Closure $toFirst, ?Closure $toSecond = null): array
    {
        $toSecond ??= $toFirst;
        return [$toSecond($this->second), $toFirst($this->first), $toSecond($this->second)];
    }

    /** @return ?array{true, mixed} */
    private function copy(string $key): ?array
    {
        [$isHit, $value] = $this->second->fetch($key);
        if (!$isHit) {
            return null;
        }
        $milliseconds = $this->second->getConnection()->pttl(self::redisKey($this->second, $key));
        if ($milliseconds === -1 || $milliseconds >= 1000) {
            $this->first->set($key, $value, $milliseconds === -1 ? null : intdiv($milliseconds, 1000));
            if (serialize($this->second->fetch($key)) !== serialize([true, $value])) {
                $this->first->delete($key);
            }
        }
        return [true, $value];
    }

    private static function redisKey(HyperfRedisDriver $driver, string $key): string
    {
        return (new ReflectionMethod($driver, 'getCacheKey'))->invoke($driver, $key);
    }
}
