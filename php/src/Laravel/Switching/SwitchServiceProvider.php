<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

use Illuminate\Cache\CacheManager;
use Illuminate\Cache\RedisStore;
use Illuminate\Cache\Repository;
use Illuminate\Contracts\Container\Container;
use Illuminate\Contracts\Events\Dispatcher;
use Illuminate\Support\Arr;
use Illuminate\Support\ServiceProvider;
use InvalidArgumentException;
use Preheat\Internal\Extension;
use Preheat\Laravel\Caches;
use Preheat\Laravel\StoreFactory;

/**
 * Adds the stores `redis-first` and `preheat-first`, their driver, and `preheat:move`.
 *
 * @internal
 */
final class SwitchServiceProvider extends ServiceProvider
{
    public const DRIVER = 'preheat-switch';
    private const STORES = ['redis-first' => ['redis', 'preheat'], 'preheat-first' => ['preheat', 'redis']];

    public function register(): void
    {
        $config = $this->app->make('config');
        foreach (self::STORES as $name => $stores) {
            $default = ['driver' => self::DRIVER, 'stores' => $stores];
            $config->set("cache.stores.{$name}", $config->get("cache.stores.{$name}", $default));
        }
        $this->callAfterResolving('cache', static function (CacheManager $manager): void {
            // Not static, and not self: Laravel binds it to the manager.
            // @mago-expect lint:prefer-static-closure
            $make = fn(Container $app, array $store): Repository => SwitchServiceProvider::make($app, $store);
            $manager->extend(self::DRIVER, $make);
        });
        $this->commands([MoveCommand::class]);
    }

    public static function make(Container $app, array $settings): Repository
    {
        $unknown = array_key_first(Arr::except($settings, ['driver', 'stores', 'store', 'name', 'events']));
        if ($unknown !== null) {
            throw new InvalidArgumentException("A preheat-switch store has no '{$unknown}'. Set it on its two stores.");
        }
        $config = $app->make('config');
        $names = array_values((array) ($settings['stores'] ?? []));
        $drivers = array_map(static fn(string $name): mixed => $config->get("cache.stores.{$name}.driver"), $names);
        if ($drivers !== ['redis', 'preheat'] && $drivers !== ['preheat', 'redis']) {
            throw new InvalidArgumentException(
                "A preheat-switch store's 'stores' must name two: one with the driver 'redis' and one with 'preheat'.",
            );
        }
        $names = array_combine($drivers, $names);
        // The store outlives $app, which under Octane is one request's.
        $manager = $app->make('cache');
        if (!Extension::isLoaded()) {
            return $manager->store($names['preheat']);
        }

        /** @var RedisStore $redis */
        $redis = clone $manager->store($names['redis'])->getStore();
        $hasSeparateLocks = StoreFactory::hasSeparateLocks($config->get("cache.stores.{$names['redis']}"));
        $label = Arr::only($settings, ['store']);
        $preheat = ['local' => false, 'events' => false] + $label + $config->get("cache.stores.{$names['preheat']}");
        $store = new SwitchStore(
            new Repository($redis),
            StoreFactory::make($app, $preheat),
            $drivers[0] === 'preheat',
            static fn(): Repository => $manager->store($names['preheat']),
        );
        $store->checkPrefixes();
        if ($hasSeparateLocks && !$store->preheatStore()->hasSeparateLockStore()) {
            // There, forget() of a key would also release the lock of that name.
            throw new InvalidArgumentException(
                "The store '{$names['preheat']}' needs a lock_connection, as '{$names['redis']}' has.",
            );
        }
        // Trouble with Redis must not make a key seem to be in the other store.
        $repository = new SwitchRepository($store->inRole(Caches::STRICT), $label);
        if (($settings['events'] ?? true) && $app->bound(Dispatcher::class)) {
            $repository->setEventDispatcher($app->make(Dispatcher::class));
        }
        return $repository;
    }
}
