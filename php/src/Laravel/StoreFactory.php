<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Contracts\Container\Container;
use Illuminate\Contracts\Events\Dispatcher;
use Illuminate\Support\Arr;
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
        // An entry that names no connection takes the place of the store `redis`, whose locks usually have their own.
        $areLocksApart =
            !isset($store['connection']) && self::hasSeparateLocks($config->get('cache.stores.redis') ?? []);
        $store += $config->get('preheat.cache', []);
        $options = Arr::except($store, [
            'driver',
            'store',
            'name',
            'events',
            'connection',
            'lock_connection',
            'layout',
            'without_extension',
        ])
        + [
            // Laravel promises that a value is gone after its TTL.
            'jitter' => 0,
            'allowedClasses' => $config->get('cache.serializable_classes') ?? true,
        ];
        $options['prefix'] ??= $config->get('cache.prefix') . Caches::PREFIX_END;
        $location = new Location(
            $config->get('database.redis') ?? [],
            $store['connection'] ?? 'cache',
            $store['lock_connection'] ?? null,
            $areLocksApart && !isset($store['lock_connection']),
            (int) ($store['layout'] ?? 2),
        );
        foreach (['tracker', 'filter'] as $service) {
            if (is_string($options[$service] ?? null)) {
                $options[$service] = $app->make($options[$service]);
            }
        }

        $repository = new Repository(new Store($options, $location), Arr::only($store, ['store']));
        if (($store['events'] ?? true) && $app->bound(Dispatcher::class)) {
            $repository->setEventDispatcher($app->make(Dispatcher::class));
        }
        return $repository;
    }

    /** @param array $store The entry of one of Laravel's Redis stores. */
    public static function hasSeparateLocks(#[SensitiveParameter] array $store): bool
    {
        $connection = $store['connection'] ?? 'default';
        return ($store['lock_connection'] ?? $connection) !== $connection;
    }
}
