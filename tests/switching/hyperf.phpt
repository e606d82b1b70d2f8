--TEST--
A Hyperf site goes from its RedisDriver to preheat's and back, with no stale read and no load of a key in use
--SKIPIF--
<?php require __DIR__ . '/../hyperf/shop.inc'; needsHyperf();
--FILE--
<?php
use Hyperf\Cache\CacheManager;
use Preheat\Hyperf\Switching\SwitchDriver;

require __DIR__ . '/../hyperf/shop.inc';
require __DIR__ . '/steps.inc';

$groups = array_map(fn(array $group) => $group + ['prefix' => 'c:'], [
    'redis' => ['driver' => Hyperf\Cache\Driver\RedisDriver::class],
    'redis-first' => ['driver' => SwitchDriver::class, 'first' => 'redis'],
    'preheat-first' => ['driver' => SwitchDriver::class, 'first' => 'preheat'],
    'preheat' => ['driver' => Preheat\Hyperf\RedisDriver::class],
]);
$shop = (new HyperfShop())->withoutPreheat($groups);
$shop->inside(function ($container) use ($groups, $shop) {
    $manager = $container->get(CacheManager::class);
    foreach ([false, true] as $byCollector) {
        $shop->redis->call('FLUSHALL');
        $servers = [];
        foreach (array_keys($groups) as $step) {
            $driver = $manager->getDriver($step);
            // What #[Cacheable] and #[CacheEvict] do with `collect`.
            $collect = fn(string $key) => $byCollector && $driver->addKey("{$key[0]}MEMBERS", $key);
            $evictCollected = fn(string $collector) => $driver->deleteMultiple([...$driver->keys($collector), $collector]);
            $servers[$step] = new Server(
                fn(string $key, Closure $load) => $manager->call(fn() => [$collect($key), $load()][1], $key, 5000, $step),
                fn(string $key, mixed $value) => [$collect($key), $driver->set($key, $value)],
                $driver->delete(...),
                fn(string $group) => $byCollector ? $evictCollected("{$group}MEMBERS") : $driver->clearPrefix($group),
                fn() => $driver->clearSecond(),
            );
        }
        walkThereAndBack($servers, (int) $byCollector);
        checkThatWritesBeatCopies($servers);
    }
    // Every step takes what Hyperf's driver takes.
    foreach (array_map($manager->getDriver(...), array_keys($groups)) as $step => $driver) {
        same([true, $step, true], [$driver->set('7', $step, 300), $driver->get('7'), $driver->setMultiple([], 300)]);
        $driver->addKey('MEMBERS', '7');
        $driver->delete('MEMBERS');
        same([], $driver->keys('MEMBERS'));
    }
    $shop->redis->call('FLUSHALL');
    $manager->getDriver('redis')->setMultiple(['read' => false, 'unread' => 1], 300);
    same(['read' => false, 'absent' => 0], $manager->getDriver('preheat-first')->getMultiple(['read', 'absent'], 0));
    throws(ValueError::class, fn() => new SwitchDriver($container, ['first' => 'both']), "needs 'first'");
});

$shop->withoutPreheat(['default' => $groups['preheat-first']]);
contains('default: cleared', $shop->command(['preheat:clear-second']));
same(['preheat-hyperf:1:c:read'], $shop->redis->call('KEYS', '*'));
between(200, 300, $shop->redis->call('TTL', 'preheat-hyperf:1:c:read'));
contains('No cache group', $shop->withoutPreheat(['default' => $groups['redis']])->command(['preheat:clear-second'], 2));
echo "ok\n";
--EXPECT--
ok
