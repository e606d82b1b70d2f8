--TEST--
Laravel's store answers as the Redis store does under races, nesting, prefixes and odd values
--FILE--
<?php
use Illuminate\Cache\RateLimiter;
use Illuminate\Support\Facades\{Cache, Event};

require __DIR__ . '/laravel.inc';
$redis = RedisServer::start();

foreach (['memory' => ['dsn' => null], 'redis' => ['dsn' => $redis->dsn()], 'json' => ['dsn' => $redis->dsn(), 'codec' => 'json', 'prefix' => 'json:']] as $kind => $options) {
    $app = laravel(['preheat.cache' => $options]);
    Cache::put('token', 'once', 600);
    same([true, false, false], [Cache::forget('token'), Cache::forget('token'), Cache::forget('never')], $kind);
    Cache::putMany(array_fill_keys(range(1, 50), 'once'), 600);
    $wins = results(spawnMany(4, fn() => count(array_filter(range(1, 50), fn($key) => Cache::forget($key)))));
    same(50, array_sum($wins), "{$kind}: each token is taken once");
    whileLoading(fn($load) => Cache::remember('loading', 600, $load), fn() => same(false, Cache::forget('loading')));

    // Neither the first increment of a string, nor touch(), loses another's increment.
    Cache::put('views', '100', 600);
    results(spawnMany(4, fn() => array_map(fn() => [Cache::increment('views'), Cache::touch('views', 900)], range(1, 25))));
    same(200, Cache::get('views'), $kind);
    between(800, 900, Cache::getStore()->cache()->ttl('views'));
    Cache::put('name', 'Ada', 600);
    same([false, 'Ada'], [Cache::increment('name'), Cache::get('name')]);
    throws(TypeError::class, fn() => Cache::increment('views', 'many'));

    same('outer inner', Cache::remember('nested', 600, fn() => 'outer ' . Cache::remember('nested', 600, fn() => 'inner')));
    same('outer inner', Cache::get('nested'));

    Cache::lock('stuck')->get();
    same([true, false, true], [Cache::forget('stuck'), Cache::forget('stuck'), Cache::lock('stuck', 1)->get()]);
}

$app = laravel(['preheat.cache.dsn' => $redis->dsn()]);
$failsAfterNesting = fn() => Cache::remember('raced', 600, fn() => 'inner') && throw new LogicException();
throws(LogicException::class, fn() => Cache::remember('raced', 600, $failsAfterNesting));
Cache::forget('raced');
Cache::remember('raced', 600, fn() => [Cache::forget('raced'), 'older than the delete']);
same(null, Cache::get('raced'));

// A loader may call code that remembers the same key. Its own value is stored, and a later delete still wins.
Cache::define('wrapped_*', fn(array $keys) => [$keys[0] => 'outer ' . Cache::remember($keys[0], 600, fn() => 'inner')]);
same([['wrapped_1' => 'outer inner'], 1], [Cache::loadMany(['wrapped_1']), $app[Preheat\Warmer::class]->warm(['wrapped_2'])->warmed]);
foreach (['wrapped_1', 'wrapped_2'] as $key) {
    same('outer inner', Cache::pull($key));
    Cache::remember($key, 600, fn() => [Cache::forget($key), 'older than the delete']);
    same(null, Cache::get($key));
}

$owner = str_repeat('o', 300);
same([true, true], [Cache::lock('owned', 600, $owner)->get(), Cache::lock('owned')->isOwnedBy($owner)]);
same([false, true], [Cache::restoreLock('owned', "{$owner}!")->release(), Cache::restoreLock('owned', $owner)->release()]);

Cache::forever('nothing', null);
same([false, 'loaded'], [Cache::add('nothing', 1, 600), Cache::remember('nothing', 600, fn() => 'loaded')]);
foreach ([fn($value) => Cache::put('f', $value, 60), fn($value) => Cache::remember('f', 60, fn() => $value)] as $write) {
    throws(Exception::class, fn() => $write([fn() => 1]), "Serialization of 'Closure' is not allowed");
}

Cache::tags('shelf')->put('book', 'Emma', 600);
same('Emma', Cache::get(Cache::tags('shelf')->taggedItemKey('book')));
Cache::tags('shelf')->getTags()->reset();
same([null, false], [Cache::tags('shelf')->get('book'), Cache::tags('shelf')->forget('book')]);

// Entries, tags, locks, the limiter and the definitions follow setPrefix(). A clone does not.
Cache::define('plan_*', fn(array $keys) => array_fill_keys($keys, Cache::getPrefix()), ttl: 600);
[$limiter, $tagged, $clone, $original] = [$app[RateLimiter::class], Cache::tags('t'), clone Cache::store(), Cache::getPrefix()];
$visit = fn() => [Cache::increment('n'), $tagged->increment('n'), $limiter->hit('ip', 600), Cache::lock('job', 600)->get(), Cache::load('plan_1')];
same([1, 1, 1, true, $original], $visit());
Cache::setPrefix('tenant:');
same([[1, 1, 1, true, 'tenant:preheat:'], 2], [$visit(), $clone->increment('n')]);
same(['wrapped_*', 'plan_*'], Cache::getStore()->cache()->patterns());
Cache::setPrefix($original);
same([3, 2, 2, false, $original], $visit());
Cache::setPrefix($app['config']['cache.prefix']);
same([4, 3, 3, false, $original], $visit());

// A prefix that is set means what it does as cache.prefix, and does not run into the keys.
$under = fn(string $prefix) => tap(clone $clone)->setPrefix($prefix);
$under('site1')->put('15', 'of site 1', 600);
$under('site11')->put('5', 'of site 11', 600);
same(['of site 1', true], [$under('site1')->get('15'), $under('site1')->flush()]);
same(['site11preheat:5'], keysOf($redis, 'site*'));
same('of site 11', $under($under('site1')->getPrefix() . '1')->get('5'));

// The limiter's keys are outside the prefix that hosts track, and a flush resets them all the same.
same(['preheat-limits:1:shop-preheat:ip', 'preheat-limits:1:tenant:preheat:ip'], keysOf($redis, '*:ip'));
between(500, 600, $redis->call('TTL', 'preheat-limits:1:tenant:preheat:ip'));
Cache::flush();
same(0, $limiter->attempts('ip'));

// A count that cannot be read is not zero: the attempt would be let through.
ini_set('error_log', scratch('errors.log'));
$limiter->hit('ip', 600);
$redis->call('ACL', 'SETUSER', 'default', '-mget');
throws(Preheat\ConnectionException::class, fn() => $limiter->tooManyAttempts('ip', 1));
$redis->call('ACL', 'SETUSER', 'default', '+mget');
same(true, $limiter->tooManyAttempts('ip', 1));

// A listener that comes late, or a fake, still gets the events.
$heard = [];
$app['events']->listen(Illuminate\Cache\Events\CacheMissed::class, function ($event) use (&$heard) {
    $heard[] = $event->key;
});
same([null, 1, ['absent', 'computed']], [Cache::get('absent'), Cache::remember('computed', 60, fn() => 1), $heard]);
Cache::setEventDispatcher($fake = new Illuminate\Support\Testing\Fakes\EventFake(new Illuminate\Events\Dispatcher()));
Cache::put('faked', 1, 60);
same(1, $fake->dispatched(Illuminate\Cache\Events\KeyWritten::class)->count());
echo "ok\n";
?>
--EXPECT--
ok
