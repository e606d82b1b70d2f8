<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use DateTimeInterface;
use Hyperf\Cache\Driver\DriverInterface;
use Preheat\Cache;
use Preheat\Config;
use Preheat\Psr\SimpleCache;
use Psr\Container\ContainerInterface;

/**
 * A driver for config/autoload/cache.php. As with Hyperf's own, no TTL or one of zero or less means for ever.
 *
 * A group with no `prefix` shares its keys with the application's Cache. A prefix goes after that cache's own.
 */
final class Driver extends SimpleCache implements DriverInterface
{
    /** The tracker and the filter know keys without their prefix, so they serve the application's prefix only. */
    private const UNTRACKED = ['filter' => null, 'hotTtl' => null, 'hotMaxAge' => null];

    public function __construct(ContainerInterface $container, array $config)
    {
        /** @var Config $application */
        $application = $container->get(Config::class);
        /** @var Settings $settings */
        $settings = $container->get(Settings::class);
        $options = $settings->cache();
        $group = (string) ($config['prefix'] ?? '');
        $prefix = (string) $options['prefix'] . $group;
        $shared = $group === '' ? ['tracker' => $application->tracker] : self::UNTRACKED;
        $cache = new Cache(...['prefix' => $prefix, 'ttl' => INF] + $shared + $options);
        parent::__construct($cache, allowReserved: true);
    }

    /** @return array{bool, mixed} */
    public function fetch(string $key, mixed $default = null): array
    {
        $value = $this->get($key, $this);
        return $value === $this ? [false, $default] : [true, $value];
    }

    public function set(mixed $key, mixed $value, mixed $ttl = null): bool
    {
        return parent::set($key, $value, self::ttl($ttl));
    }

    public function setMultiple(mixed $values, mixed $ttl = null): bool
    {
        return parent::setMultiple($values, self::ttl($ttl));
    }

    public function clearPrefix(string $prefix): bool
    {
        return $this->cache->clear($prefix);
    }

    public function getConnection(): AheadLock
    {
        return new AheadLock($this->cache);
    }

    private static function ttl(mixed $ttl): mixed
    {
        return match (true) {
            $ttl instanceof DateTimeInterface => $ttl->getTimestamp() - time(),
            is_int($ttl) && $ttl <= 0 => null,
            default => $ttl,
        };
    }
}
