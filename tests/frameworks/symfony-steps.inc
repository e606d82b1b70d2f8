<?php

// Seeded calls on a Symfony pool, and what each shows of it in a form that two pools can agree on.

use Psr\Log\AbstractLogger;
use Random\Engine\Mt19937;
use Random\Randomizer;
use Symfony\Component\Cache\CacheItem;

enum Size
{
    case Large;
}

final class Unsleeping
{
    public function __sleep(): array
    {
        throw new RuntimeException('not now');
    }
}

final class Records extends AbstractLogger
{
    public array $taken = [];

    public function log($level, $message, array $context = []): void
    {
        // After the key come the adapter's own type and reason.
        $this->taken[] = [$level, explode(' of type ', $message)[0], $context['key'] ?? null, array_keys($context)];
    }
}

final class Steps
{
    /** Lifetimes are multiples of this, and are compared to the nearest one. */
    public const UNIT = 1000;

    /** A recent chain gives its upper tiers an expiry with no load time. The entry keeps to it, but does not report it. */
    public static bool $needsLoadTime = false;

    private readonly Randomizer $random;

    /** @param 'none'|'fixed'|'any' $tagging RedisTagAwareAdapter remembers a key's former tags, so there each key keeps its own. */
    public function __construct(int $seed, private readonly string $tagging, private readonly bool $checksKeys)
    {
        $this->random = new Randomizer(new Mt19937($seed));
    }

    /** @return array{string, Closure(object): mixed} A call on a PSR-6 pool with Symfony's contracts. */
    public function onPool(): array
    {
        [$key, $keys, $value, $badKey] = [$this->key(), $this->keys(), $this->value(), $this->badKey()];
        [$expire, $tags] = [$this->expiry(), $this->tagsOf($key)];
        $fill = function (CacheItem $item) use ($expire, $tags): CacheItem {
            $expire($item);
            return $tags === [] ? $item : $item->tag($tags);
        };
        [$beta, $saves] = [$this->pick(null, null, 1.0, 0.0, 2.0, INF), $this->pick(true, true, true, false)];
        $get = function (object $pool, mixed $value, bool $asksMetadata) use ($key, $fill, $beta, $saves): array {
            [$seen, $metadata] = ['not run', ['left' => 'over']];
            $callback = function (CacheItem $item, bool &$save) use ($fill, $value, $saves, &$seen): mixed {
                [$seen, $save] = [self::shown($item), $saves];
                $fill($item);
                return $value;
            };
            $got = $asksMetadata ? $pool->get($key, $callback, $beta, $metadata) : $pool->get($key, $callback, $beta);
            // After a load, any tags there are those of the item that it replaced.
            return [self::shown($got), $seen, self::metadata(($seen === 'not run' ? [] : ['tags' => []]) + $metadata)];
        };
        $unstorable = $this->pick(strlen(...), [new Unsleeping()], new class {});
        $prefix = $this->pick('', 'a', 'product_', 'zzz');
        $invalidated = [$this->tag(), $this->tag()];
        $steps = [
            'getItem' => fn($pool) => $pool->getItem($key),
            'getItem again' => fn($pool) => [$pool->getItem($key), $pool->getItem($key), $pool->getItem($key)],
            'getItems' => fn($pool) => $pool->getItems($keys),
            'hasItem' => fn($pool) => $pool->hasItem($key),
            'save' => fn($pool) => $pool->save($fill($pool->getItem($key))->set($value)),
            'save and read' => fn($pool) => [$pool->save($fill($pool->getItem($key))->set($value)), $pool->getItem($key)],
            'saveDeferred' => fn($pool) => $pool->saveDeferred($fill($pool->getItem($key))->set($value)),
            'change a deferred item' => function ($pool) use ($key, $fill, $value) {
                $pool->saveDeferred($item = $fill($pool->getItem($key))->set('first'));
                $item->set($value);
                return $pool->commit();
            },
            'save a foreign item' => fn($pool) => [$pool->save($item = new Preheat\Psr\CacheItem('a')), $pool->saveDeferred($item)],
            'commit' => fn($pool) => $pool->commit(),
            'reset' => fn($pool) => $pool->reset(),
            'get' => fn($pool) => $get($pool, $value, false),
            'get with metadata' => fn($pool) => $get($pool, $value, true),
            'get twice' => fn($pool) => [$get($pool, $value, true), $get($pool, 'second', true)],
            'get that throws' => fn($pool) => $pool->get($key, fn() => throw new DomainException('of the callback'), $beta),
            'get inside get' => fn($pool) => $pool->get($key, fn($item) => [$fill($item)->getKey(), $pool->get($key, fn() => $value)]),
            'get with a negative beta' => fn($pool) => $pool->get($key, fn() => 1, -0.5),
            'delete' => fn($pool) => $pool->delete($key),
            'deleteItem' => fn($pool) => $pool->deleteItem($key),
            'deleteItems' => fn($pool) => $pool->deleteItems($keys),
            'serialize' => fn($pool) => serialize($pool),
            // Symfony keeps the old value and preheat deletes it, as the manual says, so these start without one.
            'save what cannot be stored' => fn($pool) => [$pool->delete($key), $pool->save($pool->getItem($key)->set($unstorable)), $pool->getItem($key)->get(), $pool->delete($key)],
            'get what cannot be stored' => fn($pool) => [$pool->delete($key), $get($pool, $unstorable, true), $pool->hasItem($key), $pool->delete($key)],
            // clear() with a prefix and invalidateTags() treat deferred items differently, as the manual says.
            'clear' => fn($pool) => [$prefix === '' || $pool->commit(), $pool->clear($prefix)],
        ];
        if ($this->tagging !== 'none') {
            $steps['invalidateTags'] = fn($pool) => [$pool->commit(), $pool->invalidateTags($invalidated)];
            $steps['invalidate one tag'] = fn($pool) => [$pool->commit(), $pool->invalidateTags(['any' => $invalidated[0]])];
        }
        if ($this->checksKeys) {
            $method = $this->pick('getItem', 'hasItem', 'deleteItem');
            $steps["{$method} of a bad key"] = fn($pool) => $pool->{$method}($badKey);
            $steps['getItems with a bad key'] = fn($pool) => self::shown($pool->getItems(['absent', $badKey]));
            $steps['get of a bad key'] = fn($pool) => $pool->get('a{b}', fn() => 1);
            if ($this->tagging !== 'none') {
                $steps['invalidate a bad tag'] = fn($pool) => $pool->invalidateTags(['a/b']);
            }
        }
        return $this->oneOf($steps, $key);
    }

    /** @return array{string, Closure(object): mixed} A call on a PSR-16 cache. */
    public function onSimpleCache(): array
    {
        [$key, $keys, $value, $badKey] = [$this->key(), $this->keys(), $this->value(), $this->badKey()];
        $ttl = $this->pick(null, self::UNIT, 0, -1, new DateInterval('PT2000S'));
        $steps = [
            'get' => fn($cache) => $cache->get($key, 'default'),
            'getMultiple' => fn($cache) => new ArrayIterator([...self::pairs($cache->getMultiple($keys, 'default'))]),
            'has' => fn($cache) => $cache->has($key),
            'set' => fn($cache) => $cache->set($key, $value, $ttl),
            'set with a bad TTL' => fn($cache) => $cache->set($key, $value, 'soon'),
            'setMultiple' => fn($cache) => $cache->setMultiple(array_fill_keys($keys, $value), $ttl),
            'delete' => fn($cache) => $cache->delete($key),
            'deleteMultiple' => fn($cache) => $cache->deleteMultiple(new ArrayIterator($keys)),
            'clear' => fn($cache) => $key === 'a' && $cache->clear(),
        ];
        return $this->oneOf($steps + ($this->checksKeys ? ['get of a bad key' => fn($cache) => $cache->get($badKey)] : []), $key);
    }

    public function pick(mixed ...$choices): mixed
    {
        return $choices[$this->random->getInt(0, count($choices) - 1)];
    }

    public static function outcome(Closure $step, object $pool): mixed
    {
        try {
            return self::shown($step($pool));
        } catch (Symfony\Component\Cache\Exception\InvalidArgumentException $refusal) {
            // Some of these quote the adapter's class, or its own prefix for tags.
            return ['refused', preg_replace('/".*"/s', '""', $refusal->getMessage())];
        } catch (Exception|TypeError $thrown) {
            return ['threw', $thrown::class];
        }
    }

    public static function units(float $seconds): int
    {
        return (int) round($seconds / self::UNIT);
    }

    private static function shown(mixed $value): mixed
    {
        if ($value instanceof CacheItem) {
            $metadata = $value->isHit() ? self::metadata($value->getMetadata()) : [];
            return [$value->getKey(), $value->isHit(), self::shown($value->get()), $metadata];
        }
        if ($value instanceof Traversable || is_array($value) && reset($value) instanceof CacheItem && !array_is_list($value)) {
            // PSR-6 leaves the order of getItems() open.
            $pairs = array_map(self::shown(...), self::pairs($value));
            ksort($pairs, SORT_STRING);
            return $pairs;
        }
        return match (true) {
            is_array($value) => array_map(self::shown(...), $value),
            is_object($value) => [$value::class, self::shown((array) ($value instanceof Closure ? [] : $value))],
            is_float($value) => var_export($value, true),
            default => $value,
        };
    }

    private static function pairs(iterable $values): array
    {
        $pairs = [];
        foreach ($values as $key => $value) {
            $pairs["key {$key}"] = $value;
        }
        return $pairs;
    }

    private static function metadata(?array $metadata): array
    {
        $tags = array_map(strval(...), $metadata['tags'] ?? []);
        ksort($tags, SORT_STRING);
        // For no expiry, Symfony may give a date near the end of its 32 bits.
        $left = self::$needsLoadTime && ($metadata['ctime'] ?? 0) === 0 ? INF : ($metadata['expiry'] ?? INF) - time();
        $rest = array_diff_key($metadata ?? [], ['tags' => 0, 'expiry' => 0, 'ctime' => 0]);
        return [$tags, $left > 1e8 ? 'no expiry' : self::units($left), ($metadata['ctime'] ?? 0) > 0, $rest];
    }

    private function oneOf(array $steps, string $key): array
    {
        $name = $this->pick(...array_keys($steps));
        return [$name . ' ' . json_encode(substr($key, 0, 20), JSON_INVALID_UTF8_SUBSTITUTE), $steps[$name]];
    }

    private function key(): string
    {
        $odd = ['7', '0', '-1.5', "\xFF\0 é*?[x]", str_repeat('a', 5000) . '1', str_repeat('a', 5000) . '2'];
        $unchecked = $this->checksKeys ? [] : ['user:7', '{a}/b@c', "\0tag:red"];
        return $this->pick('a', 'a', 'ab', 'product_1', 'product_1', 'product_2', $this->pick(...$odd, ...$unchecked));
    }

    /** @return list<string> */
    private function keys(): array
    {
        return array_slice([$this->key(), $this->key(), $this->key(), $this->key()], $this->random->getInt(0, 4));
    }

    private function badKey(): mixed
    {
        return $this->pick('', 'a:b', '{', 'a\\b', 'a@b', 2.5, null, true, new stdClass());
    }

    private function value(): mixed
    {
        $plain = [null, false, true, 0, PHP_INT_MIN, -0.0, 1.0, INF, NAN, '', '1', 'b:0;', "\0\xFF", str_repeat('x', 9000)];
        $arrays = [[], [3 => 'a', 'x' => [null]], ['value' => 1, 'tags' => 2], [Preheat\Symfony\Items::ENVELOPE => 'not one']];
        return $this->pick(...$plain, ...$arrays, ...[Size::Large, new DateTimeImmutable('@86400'), (object) ['a' => [1]]]);
    }

    private function expiry(): Closure
    {
        $at = new DateTimeImmutable('+3000 seconds');
        return $this->pick(
            fn($item) => $item,
            fn($item) => $item->expiresAfter(null),
            fn($item) => $item->expiresAfter(self::UNIT),
            fn($item) => $item->expiresAfter(self::UNIT),
            fn($item) => $item->expiresAfter(new DateInterval('PT2000S')),
            fn($item) => $item->expiresAt($at),
            $this->pick(
                fn($item) => $item->expiresAfter(0),
                fn($item) => $item->expiresAfter(-5),
                fn($item) => $item->expiresAt(new DateTimeImmutable('@1')),
                fn($item) => $item->expiresAt(new DateTimeImmutable('@0')),
            ),
        );
    }

    private function tag(): string
    {
        return $this->pick('red', 'green', '7', 'é *');
    }

    /** @return list<string> */
    private function tagsOf(string $key): array
    {
        return match ($this->tagging) {
            'none' => [],
            'fixed' => [[], ['red'], ['green', '7'], ['é *', 'red']][crc32($key) % 4],
            'any' => array_slice([$this->tag(), $this->tag()], $this->random->getInt(0, 2)),
        };
    }
}
