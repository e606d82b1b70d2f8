<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use InvalidArgumentException;
use SensitiveParameter;
use SensitiveParameterValue;

/**
 * What an application's settings say of where a store keeps its entries and its locks.
 *
 * @internal
 */
final class Location
{
    private readonly SensitiveParameterValue $redis;

    /**
     * @param array $redis All of database.redis.
     * @param bool $areLocksApart Whether forget() leaves a lock of the key's name, even on the same connection.
     * @param int $layout 1 leaves out the connection's prefix, keeps the rate limiter's keys among the others, and
     *     keeps locks apart.
     */
    public function __construct(
        #[SensitiveParameter]
        array $redis = [],
        public readonly string $connection = 'cache',
        public readonly ?string $lockConnection = null,
        public readonly bool $areLocksApart = false,
        public readonly int $layout = 2,
    ) {
        if ($layout !== 1 && $layout !== 2) {
            throw new InvalidArgumentException("The preheat store's 'layout' must be 1 or 2.");
        }
        $this->redis = new SensitiveParameterValue($redis);
    }

    /** @param array $options The store's. A 'dsn' there stands in for its own connection. */
    public function resolve(string $name, #[SensitiveParameter] array $options): Connection
    {
        $redis = $this->redis->getValue();
        return $name === $this->connection && array_key_exists('dsn', $options)
            ? new Connection($options['dsn'], (string) ($redis['options']['prefix'] ?? ''))
            : Connection::named($redis, $name);
    }
}
