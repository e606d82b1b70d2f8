--TEST--
Laravel's sessions live in Redis alone, on their own connection, and outlast a failure of it
--FILE--
<?php
use Illuminate\Support\Facades\Cache;
use Preheat\ConnectionException;

require __DIR__ . '/laravel.inc';
ini_set('error_log', scratch('errors.log'));
$redis = RedisServer::start();
$session = function (array $settings = [], string $id = 'a') use ($redis) {
    $app = laravel([
        'database.redis' => ['options' => ['prefix' => 'db_'], 'default' => connection($redis), 'cache' => connection($redis, ['database' => 1]), 'sessions' => connection($redis, ['database' => 2])],
        'cache.stores.redis' => ['driver' => 'redis'],
        'session' => $settings + ['driver' => 'redis', 'store' => 'preheat', 'lifetime' => 120, 'cookie' => 'shop'],
    ]);
    $session = $app['session']->driver();
    $session->setId(str_repeat($id, 40));
    $session->start();
    return $session;
};
$first = $session();
$first->put('user', 7);
$first->save();
$key = 'db_preheat-session:1:shop-preheat:' . str_repeat('a', 40);
same([$key], keysOf($redis));
between(7000, 7200, $redis->call('TTL', $key));
same([true, true, ['db_shop-preheat:page']], [Cache::flush(), Cache::put('page', 1, 60), keysOf($redis, database: 1)]);
same([7, 7], [$session()->get('user'), $session()->get('user')]);

// No host keeps a copy, so none has to be told of a write.
$redis->call('CONFIG', 'RESETSTAT');
array_map(fn() => $session(), range(1, 5));
contains('cmdstat_mget:calls=5,', $redis->call('INFO', 'commandstats'));

// A write that Redis refuses is an exception, and the session stays.
$second = $session();
$second->put('user', 8);
$redis->call('CONFIG', 'SET', 'maxmemory', 1);
throws(ConnectionException::class, $second->save(...));
$redis->call('CONFIG', 'SET', 'maxmemory', 0);
same(7, $session()->get('user'));
// So is a read that fails: an empty session would log the user out.
$redis->call('ACL', 'SETUSER', 'default', '-mget');
throws(ConnectionException::class, $session);
$redis->call('ACL', 'SETUSER', 'default', '+mget');

$session()->invalidate();
same([null, []], [$session()->get('user'), keysOf($redis)]);

// session.prefix is a setting only where the Redis store's sessions have it.
$settings = ['connection' => 'sessions', 'prefix' => 'web:'];
$hasPrefix = str_starts_with($session(['store' => 'redis'] + $settings)->getHandler()->getCache()->getPrefix(), 'web:');
$session($settings, 'b')->save();
same(['db_preheat-session:1:' . ($hasPrefix ? 'web:' : 'shop-') . 'preheat:' . str_repeat('b', 40)], keysOf($redis, database: 2));
echo "ok\n";
?>
--EXPECT--
ok
