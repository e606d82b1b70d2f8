<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Cache\RedisStore;
use Illuminate\Contracts\Container\Container;
use Illuminate\Session\CacheBasedSessionHandler;
use Illuminate\Session\SessionManager;
use Preheat\Internal\Extension;
use Preheat\Laravel\Switching\SwitchServiceProvider;

/**
 * Gives Laravel's sessions their own view of a preheat store.
 *
 * It extends the manager only to call its factories, whose settings differ between versions.
 *
 * @internal
 */
final class Sessions extends SessionManager
{
    /** The session driver `redis`, if its store is a preheat one. */
    public static function register(SessionManager $manager, Container $app): void
    {
        $config = $app->make('config');
        $name = $config->get('session.store') ?: 'redis';
        if (!in_array($config->get("cache.stores.{$name}.driver"), ['preheat', SwitchServiceProvider::DRIVER], true)) {
            return;
        }
        // @mago-expect lint:prefer-static-closure
        $manager->extend('redis', fn(Container $app): CacheBasedSessionHandler => Sessions::handler($manager, $app));
    }

    public static function handler(SessionManager $manager, Container $app): CacheBasedSessionHandler
    {
        $config = $app->make('config');
        // A substitute may have neither a connection nor a prefix.
        $isLikeRedis =
            Extension::isLoaded()
            || $app->make('cache')->store($config->get('session.store') ?: 'redis')->getStore() instanceof RedisStore;
        /** @var CacheBasedSessionHandler $own */
        $own = $isLikeRedis ? $manager->createRedisDriver()->getHandler() : $manager->createCacheHandler('redis');
        return new CacheBasedSessionHandler(
            Repository::inRole($own->getCache(), Caches::SESSIONS),
            $config->get('session.lifetime'),
        );
    }
}
