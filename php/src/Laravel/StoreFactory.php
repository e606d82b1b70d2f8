<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Contracts\Container\Container;
use Illuminate\Contracts\Events\Dispatcher;
use Illuminate\Support\Arr;
use Illuminate\Support\ConfigurationUrlParser;
use InvalidArgumentException;
use Preheat\Internal\Extension;
use SensitiveParameter;

/**
 * Turns a store's entry in config/cache.php into its repository.
 *
 * @internal
 */
final class StoreFactory
{
    public static function make(Container $app, #[SensitiveParameter] array $store): Repository
    {
        Extension::check();
        $config = $app->make('config');
        $store += $config->get('preheat.cache', []);
        $options = Arr::except($store, ['driver', 'store', 'name', 'events', 'connection'])
        + [
            'prefix' => $config->get('cache.prefix') . 'preheat:',
            // Laravel promises that a value is gone after its TTL.
            'jitter' => 0,
            'allowedClasses' => $config->get('cache.serializable_classes') ?? true,
        ];
        if (!array_key_exists('dsn', $options)) {
            $name = $store['connection'] ?? 'cache';
            $options['dsn'] = self::dsn(
                $config->get("database.redis.{$name}") ?? throw new InvalidArgumentException(
                    "The preheat store needs a 'dsn', or the connection database.redis.{$name}.",
                ),
            );
        }
        foreach (['tracker', 'filter'] as $service) {
            if (is_string($options[$service] ?? null)) {
                $options[$service] = $app->make($options[$service]);
            }
        }

        $repository = new Repository(new Store($options), Arr::only($store, ['store']));
        if (($store['events'] ?? true) && $app->bound(Dispatcher::class)) {
            $repository->setEventDispatcher($app->make(Dispatcher::class));
        }
        return $repository;
    }

    /** The address of one of Laravel's Redis connections. */
    private static function dsn(#[SensitiveParameter] array $connection): string
    {
        $redis = (new ConfigurationUrlParser())->parseConfiguration($connection);
        $host = (string) ($redis['host'] ?? '127.0.0.1');
        $schemes = [$redis['scheme'] ?? null, $redis['driver'] ?? null, strstr($host, '://', true)];
        $scheme = in_array('tls', $schemes, true) ? 'rediss' : 'redis';
        $host = (string) preg_replace('~^\w+://~', '', $host);
        $user = rawurlencode((string) ($redis['username'] ?? ''));
        $password = rawurlencode((string) ($redis['password'] ?? ''));
        $login = $password === '' ? '' : "{$user}:{$password}@";
        $database = (int) ($redis['database'] ?? 0);

        $socket = ($redis['scheme'] ?? null) === 'unix' ? $redis['path'] ?? $host : $host;
        if (str_starts_with($socket, '/')) {
            return "unix://{$login}{$socket}?db={$database}";
        }
        $host = str_contains($host, ':') ? '[' . trim($host, '[]') . ']' : $host;
        $port = (int) ($redis['port'] ?? 6379);
        return "{$scheme}://{$login}{$host}:{$port}/{$database}";
    }
}
