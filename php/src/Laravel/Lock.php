<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Cache\Lock as LaravelLock;
use Illuminate\Contracts\Cache\LockTimeoutException;
use Preheat\Lock as FleetLock;
use SensitiveParameter;

/** What Cache::lock() returns. */
final class Lock extends LaravelLock
{
    /** @internal How the Redis key of every preheat lock starts. */
    public const KEY_PREFIX = 'preheat-lock:1:';
    private const LONGEST_OWNER = 256;

    private readonly FleetLock $lock;

    /** With $seconds of zero, it is held until it is released. */
    public function __construct(
        #[SensitiveParameter]
        ?string $dsn,
        string $name,
        mixed $seconds,
        ?string $owner = null,
        private readonly ?string $connectionName = null,
    ) {
        parent::__construct($name, $seconds, $owner);
        // Laravel's names have no limit of length.
        $this->lock = new FleetLock(
            $dsn,
            'laravel:' . hash('sha256', $name),
            self::ttl($seconds),
            self::storedOwner($this->owner),
        );
    }

    public function acquire(): bool
    {
        return $this->lock->acquire();
    }

    /** Waits in the lock's queue, where Laravel's own would poll. */
    public function block(mixed $seconds, mixed $callback = null): mixed
    {
        if (!$this->lock->acquire(max(0, (float) $seconds))) {
            throw new LockTimeoutException();
        }
        if (!is_callable($callback)) {
            return true;
        }
        try {
            return $callback();
        } finally {
            $this->release();
        }
    }

    public function refresh(mixed $seconds = null): bool
    {
        return $this->lock->renew(self::ttl($seconds ?? $this->seconds));
    }

    public function release(): bool
    {
        return $this->lock->release();
    }

    public function forceRelease(): void
    {
        $this->lock->forceRelease();
    }

    /** @internal As forceRelease(), and says whether it was held. */
    public function clear(): bool
    {
        return $this->lock->forceRelease();
    }

    public function getConnectionName(): ?string
    {
        return $this->connectionName;
    }

    public function isOwnedBy(mixed $owner): bool
    {
        return $this->lock->currentOwner() === (is_string($owner) ? self::storedOwner($owner) : $owner);
    }

    protected function getCurrentOwner(): ?string
    {
        $owner = $this->lock->currentOwner();
        return $owner === self::storedOwner($this->owner) ? $this->owner : $owner;
    }

    private static function storedOwner(string $owner): string
    {
        return Names::of($owner, self::LONGEST_OWNER);
    }

    private static function ttl(mixed $seconds): float
    {
        return $seconds > 0 ? (float) $seconds : INF;
    }
}
