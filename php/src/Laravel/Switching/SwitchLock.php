<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

use Illuminate\Cache\Lock;

/**
 * What Cache::lock() returns during a switch. It is taken in the first store, unless it is held in the second.
 *
 * @internal
 */
final class SwitchLock extends Lock
{
    private readonly Lock $first;
    private readonly Lock $second;
    private readonly Mutex $mutex;

    public function __construct(SwitchStore $store, string $name, mixed $seconds, ?string $owner = null)
    {
        parent::__construct($name, $seconds, $owner);
        $this->first = $store->first()->lock($name, $seconds, $this->owner);
        $this->second = $store->second()->lock($name, $seconds, $this->owner);
        $this->mutex = $store->mutex();
    }

    public function acquire(): bool
    {
        $acquire = fn(): bool => self::holder($this->second) === null && $this->first->acquire();
        return $this->mutex->forLock($this->name, $acquire);
    }

    public function refresh(mixed $seconds = null): bool
    {
        $refresh = fn(): bool => $this->first->refresh($seconds) || $this->second->refresh($seconds);
        return $this->mutex->forLock($this->name, $refresh);
    }

    public function release(): bool
    {
        $release = fn(): array => [$this->second->release(), $this->first->release()];
        return in_array(true, $this->mutex->forLock($this->name, $release), true);
    }

    public function forceRelease(): void
    {
        $this->mutex->forLock($this->name, function (): void {
            $this->second->forceRelease();
            $this->first->forceRelease();
        });
    }

    /** Moves this owner's hold from the second store to the first. The caller has the mutex. */
    public function move(): bool
    {
        // An interrupted move leaves the hold in both.
        return ($this->first->acquire() || self::holder($this->first) === $this->owner) && $this->second->release();
    }

    protected function getCurrentOwner(): ?string
    {
        // In the direction of a move, so that one cannot hide the holder.
        return self::holder($this->second) ?? self::holder($this->first);
    }

    private static function holder(Lock $lock): ?string
    {
        $owner = $lock->getCurrentOwner();
        return is_scalar($owner) && $owner !== false ? (string) $owner : null;
    }
}
