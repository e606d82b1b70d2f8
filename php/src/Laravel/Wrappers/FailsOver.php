<?php

declare(strict_types=1);

namespace Preheat\Laravel\Wrappers;

use Closure;
use Preheat\ConnectionException;
use Preheat\Laravel\Names;
use Preheat\Laravel\ReadsStrings;
use Preheat\Laravel\Repository;
use Preheat\Laravel\Store;

/**
 * remember() and flexible() of the failover store, which Laravel would turn into a get() and a put().
 *
 * @internal
 * @property FailoverStore $store
 * @require-extends \Illuminate\Cache\Repository
 */
trait FailsOver
{
    use ReadsStrings;

    public function remember(mixed $key, mixed $ttl, Closure $callback): mixed
    {
        return $this->rememberWithWarmth($key, $ttl, $callback)[0];
    }

    /** @return array{mixed, bool} */
    public function rememberWithWarmth(mixed $key, mixed $ttl, Closure $callback): array
    {
        return $this->once(
            $key,
            $callback,
            static fn(Repository $first, mixed $name, Closure $load): mixed => $first->remember($name, $ttl, $load),
            fn(Closure $load): mixed => (
                $this->get($key) ?? tap($load(), fn(mixed $value) => $this->put($key, $value, value($ttl, $value)))
            ),
        );
    }

    public function rememberForever(mixed $key, Closure $callback): mixed
    {
        return $this->remember($key, null, $callback);
    }

    public function flexible(
        mixed $key,
        mixed $ttl,
        mixed $callback,
        mixed $lock = null,
        mixed $alwaysDefer = false,
    ): mixed {
        return $this->once(
            $key,
            $callback,
            static fn(Repository $first, mixed $name, Closure $load): mixed => $first->flexible(
                $name,
                $ttl,
                $load,
                $lock,
                $alwaysDefer,
            ),
            fn(Closure $load): mixed => parent::flexible($key, $ttl, $load, $lock, $alwaysDefer),
        )[0];
    }

    /**
     * @param Closure(Repository, mixed, Closure): mixed $inFirst The call on a first store that is preheat.
     * @param Closure(Closure): mixed $inAny Laravel's own steps, each on the first store that answers.
     * @return array{mixed, bool}
     */
    private function once(mixed $key, mixed $callback, Closure $inFirst, Closure $inAny): array
    {
        $isWarm = true;
        $load = static function () use ($callback, &$isWarm): mixed {
            $isWarm = false;
            return value($callback);
        };
        [$first, $name] = [$this->store->first(), $this->itemKey(Names::value($key))];
        if ($first === null) {
            return [$inAny($load), $isWarm];
        }
        try {
            $value = $inFirst($first, $name, $load);
            $this->store->recover();
        } catch (ConnectionException $failure) {
            $value = $isWarm
                ? $this->inTurn($first->getPrefix() . Names::of($name), $key, $inAny, $load)
                : throw $failure;
        }
        return [$value, $isWarm];
    }

    /** The other stores have no lease, so the callers on this host that miss take turns in shared memory. */
    private function inTurn(string $name, mixed $key, Closure $inAny, Closure $load): mixed
    {
        $work = static fn(): mixed => $inAny($load);
        $turns = new Repository(new Store(['prefix' => 'preheat-failover:1:']));
        // With a TTL of zero, each caller runs the work itself, and all but the first find the value.
        return $this->has($key) ? $work() : $turns->remember($name, 0, $work);
    }
}
