--TEST--
What release 0.1.0 stored through Laravel opens under layout 1, and moves to layout 2 by a snapshot
--FILE--
<?php
use Illuminate\Cache\RateLimiter;
use Illuminate\Console\Application as Artisan;
use Illuminate\Support\Facades\Cache;

require __DIR__ . '/laravel.inc';
$redis = RedisServer::start();
$open = fn(int $layout) => laravel([
    'database.redis' => ['options' => ['prefix' => 'db_'], 'cache' => connection($redis)],
    'preheat.cache.layout' => $layout,
    // The release could keep sessions only under a driver that sets no connection.
    'session' => ['driver' => 'apc', 'store' => 'preheat', 'lifetime' => 120, 'cookie' => 'shop'],
]);
$artisan = fn($app, string $command) => same(0, (new Artisan($app, $app['events'], $app->version()))->call($command), $command);
$id = str_repeat('s', 40);
$read = fn($app) => [Cache::get('product'), Cache::get('terms'), Cache::tags('shelf')->get('book'), $app['session']->driver()->getHandler()->read($id)];
$stored = [['id' => 7], 'for ever', 'Emma', 'a session'];

// The release's names: no connection prefix, and the limiter's keys among the others.
$released = new Preheat\Cache($redis->dsn(), 'shop-preheat:', ttl: INF);
$released->setMany(['product' => ['id' => 7], $id => 'a session', 'login' => 4, 'login:timer' => time() + 600], 600);
$released->set('terms', 'for ever');
$released->increment('views', 41);
$released->set(sha1(serialize(['shelf'])) . ':book', 'Emma', 600, ['shelf']);
$held = new Preheat\Lock($redis->dsn(), 'laravel:' . hash('sha256', 'shop-preheat:import'), 600);
$held->acquire();

$app = $open(1);
same([$stored, 42], [$read($app), Cache::increment('views')]);
// As in the release, a key and a lock of one name have nothing to do with each other.
same([5, false, false], [$app[RateLimiter::class]->hit('login', 600), Cache::forget('import'), Cache::lock('import')->get()]);
same([42, 5], [$released->get('views'), $released->get('login')]);
same([true, null], [Cache::forget('login'), $released->get('login')]);
same([true, true], [Cache::restoreLock('import', $held->owner())->release(), $held->acquire()]);

$file = scratch('cache.snapshot');
$artisan($app, "preheat:snapshot save {$file}");
same([true, []], [Cache::flush(), keysOf($redis, 'shop-*')]);
$app = $open(2);
$artisan($app, "preheat:snapshot load {$file} --trust-tags");
same([$stored, 43], [$read($app), Cache::increment('views')]);
between(500, 600, $redis->call('TTL', 'db_shop-preheat:product'));
same([INF, INF], array_map($app[Preheat\Cache::class]->ttl(...), ['terms', 'views']));
same([true, null], [Cache::tags('shelf')->flush(), Cache::tags('shelf')->get('book')]);

$open(3);
throws(InvalidArgumentException::class, fn() => Cache::get('product'), "'layout'");
echo "ok\n";
?>
--EXPECT--
ok
