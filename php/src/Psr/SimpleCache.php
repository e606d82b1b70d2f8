<?php

declare(strict_types=1);

namespace Preheat\Psr;

use Preheat\Cache;
use Preheat\Internal\Extension;
use Psr\SimpleCache\CacheInterface;
use ValueError;

/** PSR-16, for versions 1 to 3 of the interface. A null TTL is the cache's own. */
class SimpleCache implements CacheInterface
{
    /** @param bool $allowReserved Accept keys with any of {}()/\@: in them, which the standard forbids. */
    public function __construct(
        protected readonly Cache $cache,
        private readonly bool $allowReserved = false,
    ) {
        Extension::check();
    }

    public function get(mixed $key, mixed $default = null): mixed
    {
        return $this->cache->get(Arguments::key($key, $this->allowReserved), $default);
    }

    public function has(mixed $key): bool
    {
        return $this->cache->has(Arguments::key($key, $this->allowReserved));
    }

    public function set(mixed $key, mixed $value, mixed $ttl = null): bool
    {
        return $this->store([Arguments::key($key, $this->allowReserved) => $value], Arguments::ttl($ttl));
    }

    public function delete(mixed $key): bool
    {
        return $this->cache->delete(Arguments::key($key, $this->allowReserved));
    }

    public function clear(): bool
    {
        try {
            return $this->cache->clear();
        } catch (ValueError $refusal) {
            throw InvalidArgumentException::from($refusal);
        }
    }

    /** @return array<string|int, mixed> */
    public function getMultiple(mixed $keys, mixed $default = null): iterable
    {
        $keys = Arguments::keys($keys, $this->allowReserved);
        return array_replace(array_fill_keys($keys, $default), $this->cache->getMany($keys));
    }

    public function setMultiple(mixed $values, mixed $ttl = null): bool
    {
        $checked = [];
        foreach (Arguments::iterable($values) as $key => $value) {
            // PHP turns an array key such as '7' into an int.
            $checked[Arguments::key(is_int($key) ? (string) $key : $key, $this->allowReserved)] = $value;
        }
        return $this->store($checked, Arguments::ttl($ttl));
    }

    public function deleteMultiple(mixed $keys): bool
    {
        return $this->cache->delete(...Arguments::keys($keys, $this->allowReserved));
    }

    private function store(array $values, ?float $ttl): bool
    {
        if ($ttl !== null && $ttl <= 0) {
            return $this->cache->delete(...array_map(strval(...), array_keys($values)));
        }
        try {
            return $this->cache->setMany($values, $ttl);
        } catch (ValueError $refusal) {
            throw InvalidArgumentException::from($refusal);
        }
    }
}
