<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Preheat\Cache;
use Preheat\Internal\Adapter;
use Preheat\Internal\Bridge;
use SensitiveParameter;
use SensitiveParameterValue;

/**
 * The Preheat\Cache objects behind a store and its views. They follow its prefix and its connection.
 *
 * @internal
 */
final class Caches
{
    public const ENTRIES = 'entries';
    /** The same entries, for a caller that must hear of Redis's failures. */
    public const STRICT = 'strict';
    /** These two are written as often as read, so they are kept in Redis alone, under prefixes that no host tracks. */
    public const SESSIONS = 'session';
    public const LIMITS = 'limits';

    /** What follows an application's prefix. It keeps these keys apart from the Redis store's, and from a longer prefix. */
    public const PREFIX_END = 'preheat:';

    /** @var array<string, Cache> By role. Public, as a hit has no time for another call. */
    public array $open = [];
    public Definitions $definitions;

    /** Wrapped, which keeps the password out of dumps. */
    private readonly SensitiveParameterValue $options;
    private ?Cache $plain = null;
    private string $prefix;
    private string $connectionName;
    private string $lockConnectionName;
    /** @var array<string, Connection> */
    private array $connections = [];

    /** @param array $options The arguments of Preheat\Cache, by name. */
    public function __construct(
        #[SensitiveParameter]
        array $options,
        private readonly Location $location,
    ) {
        $options += ['prefix' => self::PREFIX_END, 'nullTtl' => 60, 'maxLoadTime' => Bridge::MAX_LOAD_TIME];
        $this->options = new SensitiveParameterValue($options);
        $this->prefix = $options['prefix'];
        $this->connectionName = $location->connection;
        $this->lockConnectionName = $location->lockConnection ?? $location->connection;
        $this->definitions = new Definitions((float) $options['nullTtl']);
        // A wrong option fails now.
        $this->of(self::ENTRIES);
    }

    public function __clone(): void
    {
        $this->definitions = clone $this->definitions;
        $this->plain = null;
    }

    public function option(string $name): mixed
    {
        return $this->options->getValue()[$name] ?? null;
    }

    public function of(string $role): Cache
    {
        return $this->open[$role] ??= match (true) {
            $role === self::SESSIONS, $role === self::LIMITS && $this->hasSeparateLimits() => $this->untracked($role),
            default => $this->entries($role),
        };
    }

    /** For flexible(), whose stale window differs from call to call. */
    public function flexible(string $role, float $staleTtl, bool $alwaysDefer): Cache
    {
        // Stale windows that are computed from dates may all differ.
        $this->open = count($this->open) > 100 ? [] : $this->open;
        return $this->open["{$role} {$staleTtl} {$alwaysDefer}"] ??= $this->entries(
            $role,
            ['staleTtl' => $staleTtl, 'earlyRefresh' => 0, 'hotTtl' => null, 'hotMaxAge' => null],
            Refreshes::deferrer($this->entryPrefix(), $alwaysDefer),
        );
    }

    /** The entries as any Preheat\Cache gives them, with the definitions. */
    public function plain(): Cache
    {
        return $this->plain ??= $this->definitions->addTo(new Cache(...$this->entryOptions()));
    }

    public function hasSeparateLimits(): bool
    {
        return $this->location->layout > 1;
    }

    public function prefix(): string
    {
        return $this->prefix;
    }

    /** It means what it would as cache.prefix, also where it was built from what prefix() gave. */
    public function setPrefix(string $prefix): void
    {
        $isOwn = $prefix === $this->option('prefix');
        $this->prefix = $isOwn ? $prefix : str_replace(self::PREFIX_END, '', $prefix) . self::PREFIX_END;
        [$this->open, $this->plain] = [[], null];
    }

    public function connectionName(): string
    {
        return $this->connectionName;
    }

    /** Null is Laravel's connection `default`, unless the store has an address of its own. */
    public function setConnection(?string $name): void
    {
        $hasAddress = array_key_exists('dsn', $this->options->getValue());
        $this->connectionName = $name ?: ($hasAddress ? $this->location->connection : 'default');
        [$this->open, $this->plain] = [[], null];
    }

    public function lockConnectionName(): string
    {
        return $this->lockConnectionName;
    }

    public function setLockConnection(?string $name): void
    {
        $this->lockConnectionName = $name ?? $this->connectionName;
    }

    /** Where Laravel's Redis store has one connection, a lock is a key like any other. */
    public function areLocksKeys(): bool
    {
        $isShared = $this->lockConnectionName === $this->connectionName;
        return $isShared && $this->location->layout > 1 && !$this->location->areLocksApart;
    }

    public function lockDsn(): ?string
    {
        return $this->connection($this->lockConnectionName)->dsn();
    }

    public function lockPrefix(): string
    {
        return $this->prefixOn($this->lockConnectionName);
    }

    private function entries(string $role, array $overrides = [], ?callable $defer = null): Cache
    {
        $cache = new Cache(...$overrides + $this->entryOptions());
        // Laravel's get() serves what flexible() stored until it expires. These options give every entry a stale window.
        $readsStale = !$this->option('staleTtl') && !$this->option('staleIfError');
        Adapter::configure($cache, $readsStale, $role !== self::ENTRIES, defer: $defer);
        return $cache;
    }

    private function untracked(string $role): Cache
    {
        $connection = $this->connection($this->connectionName);
        $prefix = "{$connection->prefix}preheat-{$role}:1:{$this->prefix}";
        $cache = new Cache($connection->dsn(), $prefix, local: $connection->dsn() === null, allowedClasses: false);
        // A session that seemed absent would be replaced by an empty one, and a count would let an attempt through.
        // A session that was deleted after a failed write would be lost.
        Adapter::configure($cache, throws: true, keepsOldValue: $role === self::SESSIONS);
        return $cache;
    }

    private function entryOptions(): array
    {
        $place = ['dsn' => $this->connection($this->connectionName)->dsn(), 'prefix' => $this->entryPrefix()];
        return $place + $this->options->getValue();
    }

    private function entryPrefix(): string
    {
        return $this->prefixOn($this->connectionName);
    }

    private function prefixOn(string $connection): string
    {
        return $this->location->layout > 1 ? $this->connection($connection)->prefix . $this->prefix : $this->prefix;
    }

    private function connection(string $name): Connection
    {
        return $this->connections[$name] ??= $this->location->resolve($name, $this->options->getValue());
    }
}
