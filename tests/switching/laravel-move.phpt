--TEST--
preheat:move carries each kind of key there and back, leaves what is not the cache's, and refuses what it cannot do
--SKIPIF--
<?php extension_loaded('redis') || skip('phpredis is not loaded');
--FILE--
<?php
use Illuminate\Cache\RateLimiter;
use Illuminate\Support\Facades\Cache;

require __DIR__ . '/laravel.inc';

$redis = RedisServer::start();
$values = ['row' => ['id' => 7], 'object' => (object) ['a' => 1], 'false' => false, 'digits' => '007', "b\xffy*[" => "\0", '12' => 'x'];
$values += [sha1('a') . ':like a tagged key' => 'plain', str_repeat('Token', 8) => 'like a session', 'egg:timer' => '5'];
$tagLists = [['a'], ['a', 'b'], ['b', 'a'], ['z', 7, 'y:entries', 'x*']];
$session = fn(Illuminate\Foundation\Application $app) => tap($app['session']->driver(), function ($session) {
    $session->setId(str_repeat('Sess', 10));
    $session->start();
});

$thereAndBack = function (array $settings) use ($redis, $values, $tagLists, $session): void {
    $on = fn(string $store) => site($redis->port, $store, $settings);
    $app = $on('redis');
    $app['redis']->connection('cache')->flushdb();
    $app['redis']->connection()->flushdb();
    $app['redis']->connection('cache')->set('not the cache', '1');
    array_map(fn($key) => Cache::put((string) $key, $values[$key], 500), array_keys($values));
    array_map(fn(array $tags) => Cache::tags($tags)->forever('key', $tags), $tagLists);
    Cache::increment('count', 5);
    $app->make(RateLimiter::class)->hit('login', 500);
    tap($session($app))->put('user', 'Ada')->save();
    same(true, Cache::lock('job', 500, 'owner')->get());

    foreach ([['preheat-first', 'preheat'], ['redis-first', 'redis']] as $round => [$switch, $store]) {
        move($on($switch));
        $app = $on($store);
        equal($values, Cache::many(array_map(strval(...), array_keys($values))), "the values on {$store}");
        same($tagLists, array_map(fn(array $tags) => Cache::tags($tags)->get('key'), $tagLists));
        same(6 + $round, Cache::increment('count'));
        same(2 + $round, $app->make(RateLimiter::class)->hit('login', 500));
        between(400, 500, $app->make(RateLimiter::class)->availableIn('login'));
        same('Ada', $session($app)->get('user'));
        same($round === 0, Cache::restoreLock('job', 'owner')->release());
        check((bool) $app['redis']->connection('cache')->exists('not the cache'), 'other keys stay');
    }
    between(400, 502, $app['redis']->connection('cache')->ttl(Cache::getPrefix() . 'row'));
    same(-1, $app['redis']->connection('cache')->ttl(Cache::getPrefix() . 'count'));
    Cache::tags('b')->flush();
    $left = array_map(fn(array $tags) => Cache::tags($tags)->get('key'), array_slice($tagLists, 0, 3));
    // That option breaks the Redis store's own flush of a tag.
    isset($settings['database.redis.options.scan']) || same([['a'], null, null], $left);
};
$thereAndBack([]);
$thereAndBack(['database.redis.default.database' => 1]);
$thereAndBack(['database.redis.default.database' => 1, 'session.store' => 'redis', 'cache.limiter' => 'redis']);
$thereAndBack(['database.redis.options.prefix' => '[a]*', 'database.redis.options.scan' => Redis::SCAN_PREFIX]);
$manager = file_get_contents((new ReflectionClass(Illuminate\Session\SessionManager::class))->getFileName());
str_contains($manager, 'session.prefix') && $thereAndBack(['database.redis.default.database' => 1, 'session.prefix' => 'shop-cache-s:']);
if (method_exists(Cache::getStore(), 'connectionAwareSerialize')) {
    $thereAndBack($serializing = ['database.redis.options.serializer' => Redis::SERIALIZER_PHP]);
    $hit = fn(string $store) => site($redis->port, $store, $serializing)->make(RateLimiter::class)->hit('search', 500);
    same([1, 2, 3], array_map($hit, ['redis-first', 'redis', 'preheat-first']));
    contains('lock_connection', move(site($redis->port, 'preheat-first', $serializing + ['database.redis.default.database' => 1]), 2));
}
$cluster = Cluster::start();
$nodes = array_map(fn(RedisServer $node) => ['host' => '127.0.0.1', 'port' => $node->port], $cluster->primaries());
$clustered = ['database.redis' => ['client' => 'phpredis', 'options' => ['cluster' => 'redis'], 'clusters' => ['cache' => $nodes, 'default' => $nodes]]];
$keys = array_map(fn(int $id) => "key {$id}", range(1, 30));
site(0, 'redis', $clustered);
array_map(fn(string $key) => Cache::put($key, $key, 500), $keys);
foreach (['preheat-first' => 'preheat', 'redis-first' => 'redis'] as $switch => $store) {
    contains('Cache: 30 moved', move(site(0, $switch, $clustered)));
    site(0, $store, $clustered);
    same($keys, array_map(fn(string $key) => Cache::get($key), $keys));
}

// What cannot be named is dropped, so that it does not come back outdated.
$redis->call('FLUSHALL');
site($redis->port, 'redis');
Cache::tags(range('a', 'i'))->put('key', 'nine tags', 500);
contains('Cache: 0 moved, 1 dropped', move(site($redis->port, 'preheat-first')));
Cache::put(str_repeat('long', 2000), 'hashed', 500);
Cache::remember('no such row', 500, fn() => null);
contains('Cache: 0 moved, 1 dropped', move(site($redis->port, 'redis-first')));
$redis->call('SELECT', 1);
same([], $redis->call('KEYS', '*preheat*'));

// A lock whose owner is a number looks like a counter. It is not moved, so the command must not say that all is done.
site($redis->port, 'redis');
Cache::lock('job', 500, '7')->get();
contains('1 still held', move(site($redis->port, 'preheat-first'), 1));
same(true, Cache::restoreLock('job', '7')->release());

// A value of flexible() that is stale in preheat is served, and refreshed, by the Redis store.
if (method_exists(Illuminate\Cache\Repository::class, 'flexible')) {
    site($redis->port, 'preheat');
    Cache::flexible('page', [0, 500], fn() => 'old');
    move(site($redis->port, 'redis-first'));
    site($redis->port, 'redis');
    same('old', Cache::flexible('page', [0, 500], fn() => 'new'));
    Illuminate\Support\defer()->invoke();
    same('new', Cache::get('page'));
    Cache::flush();
}

// A flush that comes while a value is on its way is not undone.
final class Slow
{
    public function __wakeup(): void
    {
        if (marks('flush') === 1) {
            mark('flush');
            awaitMark('flushing');
            pause(0.2);
        }
    }
}
site($redis->port, 'redis');
Cache::tags('news')->put('story', new Slow(), 500);
mark('flush');
$mover = spawn(fn() => move(site($redis->port, 'preheat-first')));
awaitMark('flush', 2);
site($redis->port, 'preheat-first');
mark('flushing');
Cache::tags('news')->flush();
same(null, Cache::tags('news')->get('story'));
contains('Cache: 1 moved', $mover->result());
same(null, Cache::tags('news')->get('story'));

// A full Redis stops the move, and loses nothing.
site($redis->port, 'redis');
Cache::put('kept', 'value', 500);
$redis->call('CONFIG', 'SET', 'maxmemory', 1);
contains('OOM', move(site($redis->port, 'preheat-first'), 1));
$redis->call('CONFIG', 'SET', 'maxmemory', 0);
same('value', Cache::get('kept'));

contains('nothing to move', move(site($redis->port, 'preheat'), 2));
contains('has no prefix', move(site($redis->port, 'preheat-first', ['cache.prefix' => '']), 2));
contains('still the Redis store', move(site($redis->port, 'preheat-first', ['cache.default' => 'redis']), 2, ['store' => 'preheat-first']));
contains('cannot be listed', move(site($redis->port, 'redis-first', ['cache.stores.preheat.dsn' => "redis://127.0.0.1:{$redis->port}/5"]), 2));
contains('--force', move(site($redis->port, 'preheat-first'), 2, ['--no-interaction' => true]));
site($redis->port, 'redis');
same('value', Cache::get('kept'), 'the value after the refusals');
echo "ok\n";
?>
--EXPECT--
ok
