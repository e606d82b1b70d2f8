<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Closure;
use Hyperf\Cache\Driver\DriverInterface;
use Hyperf\Engine\Coroutine;
use Preheat\Entry;
use Preheat\Internal\Adapter;
use Preheat\RecursionException;
use Preheat\TimeoutException;
use ValueError;

/**
 * Runs a cached method under its key's lease. Wherever the lease would fail a call that succeeds on Hyperf's own
 * driver, or only delay it, the method runs without one.
 *
 * @internal
 */
final class SingleLoad
{
    /** Each nested load takes kilobytes of a coroutine's small C stack. */
    private const DEEPEST = 16;

    /** @var array<int, int> By coroutine, how many of its loads are nested. */
    private array $depths = [];
    /** @var array<string|int, int> By key, the coroutine that runs its method under the lease. */
    private array $loaders = [];
    /** @var array<string|int, true> The keys that their own method has set, which ended its lease. */
    private array $selfSet = [];

    public function __construct(
        private readonly DriverInterface $driver,
        private readonly Entries $entries,
        private readonly UncachedKeys $uncached,
    ) {}

    /** @see LoadsOnce::load() */
    public function load(string $key, int $ttl, Closure $method, Closure $isKept): mixed
    {
        $isShallow = ($this->depths[(int) Coroutine::id()] ?? 0) < self::DEEPEST;
        $takesLease = $isShallow && !$this->uncached->isKnownHere($key) && !$this->isInsideLoad($key);
        $answer = $takesLease ? $this->loadWithLease($key, $ttl, $method, $isKept) : [];
        return $answer === [] ? $this->loadWithoutLease($key, $ttl, $method, $isKept) : $answer[0];
    }

    /** The driver calls this for each key that it sets. A method's result replaces what that method itself has set. */
    public function noteSet(string $key): void
    {
        if ($this->isInsideLoad($key)) {
            $this->selfSet[$key] = true;
        }
    }

    /** @return array The value, or nothing if the method has yet to run without the lease. */
    private function loadWithLease(string $key, int $ttl, Closure $method, Closure $isKept): array
    {
        /** @var ?array $answer Null until this call gets the lease. */
        $answer = null;
        $loader = function (string $_, Entry $entry) use ($key, $ttl, $method, $isKept, &$answer): mixed {
            $answer = [];
            // On Hyperf's own driver, the method could remember its own key.
            Adapter::allowReentry();
            if ($this->uncached->isKnown($key) || !$this->run($key, $ttl, $method, $isKept, $answer)) {
                $entry->skip();
                return null;
            }
            $entry->setTtl(Entries::ttl($ttl));
            return $this->entries->pack($answer[0]);
        };
        try {
            $stored = $this->entries->cache->remember(Entries::name($key), Entries::ttl($ttl), $loader);
            return $answer ?? [$this->entries->unpack($stored)];
        } catch (TimeoutException|RecursionException $error) {
            return $answer === null ? [] : throw $error;
        } catch (ValueError $refusal) {
            // The driver stores more kinds of value than a load does, and has its own exceptions for the rest.
            [$result] = $answer ?: throw $refusal;
            $this->driver->set($key, $result, $ttl);
            return [$result];
        }
    }

    /** Puts the method's result in $answer, and says whether the load is to store it. */
    private function run(string $key, int $ttl, Closure $method, Closure $isKept, array &$answer): bool
    {
        $this->loaders[$key] = $id = (int) Coroutine::id();
        $this->depths[$id] = ($this->depths[$id] ?? 0) + 1;
        $isStored = false;
        try {
            $result = $method();
            [$isStored, $isSelfSet] = [$isKept($result), isset($this->selfSet[$key])];
        } finally {
            unset($this->loaders[$key], $this->selfSet[$key]);
            if (--$this->depths[$id] === 0) {
                unset($this->depths[$id]);
            }
            $isStored || $this->uncached->announce($key);
        }
        if ($isStored && $isSelfSet) {
            $this->driver->set($key, $result, $ttl);
        }
        $answer = [$result];
        return $isStored && !$isSelfSet;
    }

    private function loadWithoutLease(string $key, int $ttl, Closure $method, Closure $isKept): mixed
    {
        [$isHit, $value] = $this->entries->fetch($key);
        if ($isHit) {
            return $value;
        }
        $this->uncached->noteHere($key);
        $result = $method();
        if ($isKept($result)) {
            $this->driver->set($key, $result, $ttl);
            $this->uncached->forget($key);
        }
        return $result;
    }

    /** Child coroutines count, as a method that waits for them could not finish while they wait for its key. */
    private function isInsideLoad(string $key): bool
    {
        if (!isset($this->loaders[$key])) {
            return false;
        }
        $id = Coroutine::id();
        while ($id !== $this->loaders[$key] && $id > 0 && Coroutine::exists($id)) {
            $id = Coroutine::pid($id);
        }
        return $id === $this->loaders[$key];
    }
}
