--TEST--
The stores of a switch answer as Laravel's Redis store does, wherever a key is
--SKIPIF--
<?php extension_loaded('redis') || skip('phpredis is not loaded');
--FILE--
<?php
use Illuminate\Cache\Events\{CacheHit, CacheMissed, KeyForgotten, KeyWritten};
use Illuminate\Support\Facades\Cache;

require __DIR__ . '/laravel.inc';

$redis = RedisServer::start();

/** Each call goes to one of the stores, by the seed. Returns the results and the events. */
function calls(int $port, array $stores, int $seed): array
{
    $app = site($port, $stores[0]);
    Cache::flush();
    $app['redis']->connection()->flushdb();
    $steps = [];
    $app['events']->listen([CacheHit::class, CacheMissed::class, KeyWritten::class, KeyForgotten::class], function ($event) use (&$steps) {
        $steps[] = [$event::class, $event->key, $event->tags];
    });
    mt_srand($seed);
    $pick = fn(array $choices) => $choices[mt_rand() % count($choices)];
    for ($left = 600; $left > 0; $left--) {
        [$store, $tags] = [Cache::store($pick($stores)), $pick([null, null, ['a'], ['a', 'b']])];
        [$key, $other, $count, $owner] = [$pick(['x', 'y']), $pick(['z', 'w']), $pick(['n', 'm']), $pick(['me', 'you'])];
        [$cache, $value] = [$tags === null ? $store : $store->tags($tags), $pick(['text', false, [1]])];
        $calls = [
            'get' => fn() => $cache->get($key, 'default'),
            'many' => fn() => $cache->many([$key, $other]),
            'put' => fn() => $cache->put($key, $value, 500),
            'putMany' => fn() => $cache->putMany([$key => $value, $other => $value], 500),
            'forever' => fn() => $cache->forever($other, $value),
            'add' => fn() => $cache->add($key, $value, 500),
            'pull' => fn() => $cache->pull($key),
            'forget' => fn() => $cache->forget($pick([$other, $count])),
            'increment' => fn() => $cache->increment($count, 3),
            'decrement' => fn() => $cache->decrement($count),
            'remember' => fn() => $cache->remember($key, 500, fn() => $value),
            'rememberForever' => fn() => $cache->rememberForever($other, fn() => $value),
            'touch' => fn() => method_exists($cache, 'touch') && $cache->touch($key, 700),
            'flush' => fn() => $store->tags($pick(['a', 'b']))->flush(),
            'lock' => fn() => $store->lock($key, 500, $owner)->get(),
            'release' => fn() => $store->restoreLock($key, $owner)->release(),
            'forceRelease' => fn() => $left % 3 === 0 && $store->lock($key)->forceRelease(),
        ];
        $name = $pick(array_keys($calls));
        $result = $calls[$name]();
        $steps[] = [$name, $key, $result];
    }
    return $steps;
}

foreach ([['redis-first', 'redis'], ['redis-first', 'preheat-first'], ['preheat-first', 'preheat']] as $seed => $stores) {
    $expected = calls($redis->port, ['redis', 'redis'], $seed);
    foreach (calls($redis->port, $stores, $seed) as $index => $step) {
        same($expected[$index], $step, "step {$index} on " . implode(' and ', $stores));
    }
}

$redis->call('FLUSHALL');
$read = fn(Closure $load) => site($redis->port, 'preheat-first')['cache']->remember('popular', 500, $load);
same([array_fill(0, 8, 'loaded'), 1], [stampede($read), marks('load')]);

// Servers of both steps make the same counters at once.
$counts = results(spawnMany(4, function (int $number) use ($redis) {
    site($redis->port, ['redis-first', 'preheat-first'][$number % 2]);
    return array_map(fn(int $id) => [barrier("counter {$id}", 4), Cache::increment("counter {$id}")][1], range(1, 30));
}));
same(array_fill(0, 30, 1 + 2 + 3 + 4), array_map(fn(int ...$seen) => array_sum($seen), ...$counts));

site($redis->port, 'preheat-first');
Cache::define('product_*', fn(array $keys) => array_fill_keys($keys, 'defined'), ttl: 500);
same(['defined', 'defined'], [Cache::load('product_1'), Cache::store('redis-first')->get('product_1')]);
throws(BadMethodCallException::class, fn() => Cache::store('redis-first')->load('product_1'), 'load()');

// Under Octane, the application that made the store is emptied when its request ends.
$app = site($redis->port, 'preheat-first');
[$cache, $request] = [$app['cache'], clone $app];
if (method_exists($cache, 'setApplication')) {
    $cache->setApplication($request)->define('plan_*', fn(array $keys) => array_fill_keys($keys, 'defined'));
    $request->flush();
    same('defined', $cache->setApplication($app)->load('plan_1'));
}

// Code that changes the prefix, reaches Redis through the store, or has a number for an owner.
foreach (['redis-first' => 'redis', 'preheat-first' => 'preheat'] as $switch => $store) {
    $app = site($redis->port, $switch, ['cache.stores.redis.prefix' => 'own-']);
    $before = [Cache::getPrefix(), Cache::put('home', 'central', 500)][0];
    Cache::setPrefix('tenant:');
    Cache::store($store)->setPrefix('tenant:');
    same([null, true, $switch, $switch], [Cache::get('home'), Cache::put('name', $switch, 500), Cache::get('name'), Cache::store($store)->get('name')]);
    Cache::forget('name');
    // Before version 11, Laravel's store adds a colon each time.
    Cache::setPrefix(rtrim($before, ':'));
    same(['central', true], [Cache::get('home'), Cache::forget('home')]);

    same([$app['redis'], 'cache', 'default'], [Cache::getRedis(), Cache::connection()->getName(), Cache::lockConnection()->getName()]);
    same([true, true], [Cache::lock('job', 500, 7)->get(), Cache::restoreLock('job', '7')->release()]);
    same([true, false], [Cache::setLockConnection('cache')->lock('moved', 500)->get(), Cache::lock('moved', 500)->get()]);
    same(true, site($redis->port, $store, ['cache.stores.redis.prefix' => 'own-'])['cache']->lock('moved', 500)->get());

    site($redis->port, $switch);
    Cache::tags('shelf')->put('book', 'Emma', 500);
    Cache::tags('shelf')->getTags()->reset();
    same(null, Cache::tags('shelf')->get('book'));
    $redis->call('FLUSHALL');
}
site($redis->port, 'preheat-first');
$tenant = 'central';
Cache::define('tenant', function () use (&$tenant) {
    return ['tenant' => $tenant];
});
same('central', Cache::load('tenant'));
Cache::setPrefix($tenant = 'other:');
same(['other:', 'other:'], [Cache::load('tenant'), Cache::get('tenant')]);

// Sessions are where the servers of step 0 have them, whether or not this Laravel knows session.prefix.
$sessions = fn(string $store) => site($redis->port, $store, ['session.prefix' => 'web:'])['session']->driver()->getHandler();
$sessions('redis')->write('visitor', 'logged in');
same('logged in', $sessions('redis-first')->read('visitor'));

$refused = fn(array $settings, string $why) => throws(InvalidArgumentException::class, fn() => site($redis->port, 'redis-first', $settings)['cache']->get('a'), $why);
$refused(['cache.stores.preheat' => ['driver' => 'preheat']], "'preheat' needs a lock_connection");
$refused(['cache.stores.redis.prefix' => 'same-', 'cache.stores.preheat.prefix' => 'same-'], 'the same keys');
$refused(['cache.stores.redis.driver' => 'array'], "'stores' must name two");
$refused(['cache.stores.redis-first' => ['driver' => 'preheat-switch', 'prefix' => 'a']], "has no 'prefix'");
echo "ok\n";
?>
--EXPECT--
ok
