--TEST--
Each setting of Laravel's Redis connection is honoured, or refused by name
--FILE--
<?php
use Illuminate\Support\Facades\Cache;
use Preheat\Laravel\Connection;

require __DIR__ . '/laravel.inc';
[$redis, $other] = [RedisServer::start(), RedisServer::start()];

// Applications that differ only in the connection's prefix are apart, wherever that is given.
$stores = array_map(fn($settings) => laravel($settings + ['database.redis.cache' => connection($redis)])['cache']->store(), [
    ['database.redis.options.prefix' => 'one_'],
    ['database.redis.options.prefix' => 'two_'],
    ['database.redis.options.prefix' => 'two_', 'database.redis.cache' => connection($redis, ['options' => ['prefix' => 'three_']])],
    ['database.redis.options.prefix' => 'two_', 'database.redis.cache' => connection($redis, ['prefix' => 'four_'])],
    ['database.redis.options.prefix' => 'five_', 'preheat.cache.dsn' => $redis->dsn()],
]);
foreach ($stores as $store) {
    same([true, true, 1], [$store->add('key', 1, 600), $store->lock('job', 600)->get(), (new Illuminate\Cache\RateLimiter($store))->hit('ip')]);
}
$stores[0]->flush();
same(['five_', 'four_', 'three_', 'two_'], str_replace('shop-preheat:key', '', keysOf($redis, '*:key')));

// The stock entry, with only its driver changed.
$redis->call('FLUSHALL');
laravel([
    'database.redis' => ['cache' => connection($redis), 'default' => connection($other)],
    'cache.stores.preheat' => ['driver' => 'preheat', 'connection' => 'cache', 'lock_connection' => 'default', 'prefix' => null],
]);
same([true, true], [Cache::put('key', 1, 600), Cache::lock('job', 600)->get()]);
same([['shop-preheat:key'], 1], [keysOf($redis), count(keysOf($other, 'preheat-lock:*'))]);
same([false, false], [Cache::forget('job'), Cache::lock('job')->get()]);
same([true, true], [Cache::getStore()->flushLocks(), Cache::lock('job')->get()]);
same([true, 'cache'], [Cache::setLockConnection('cache')->lock('job')->get(), Cache::lock('job')->getConnectionName()]);
throws(RuntimeException::class, fn() => Cache::getStore()->flushLocks(), 'separate');
Cache::setConnection('default');
same([null, true, ['shop-preheat:key']], [Cache::get('key'), Cache::put('key', 2, 600), keysOf($other, '*:key')]);

// A store that names no connection stands in for the store `redis`, so forget() sees locks only if that one's does.
$forgetsLock = function (array $settings) use ($redis, $other): bool {
    laravel(['database.redis' => ['cache' => connection($redis), 'default' => connection($other)]] + $settings);
    return Cache::lock('order', 600)->get(fn() => [Cache::forget('order'), Cache::lock('order', 600)->get(fn() => true)])[1];
};
$stock = ['driver' => 'redis', 'connection' => 'cache', 'lock_connection' => 'default'];
same(false, $forgetsLock(['cache.stores.redis' => $stock]));
same(true, $forgetsLock(['cache.stores.redis' => ['lock_connection' => null] + $stock]));
same(true, $forgetsLock(['cache.stores' => ['redis' => $stock, 'preheat' => ['driver' => 'preheat', 'connection' => 'cache']]]));

// TLS, with an authority that the system does not know. phpredis reaches the server by the same settings.
$certificate = Certificate::issue();
$port = Port::claim();
$tls = RedisServer::start("tls-port {$port}", "tls-cert-file {$certificate->file}", "tls-key-file {$certificate->key}", "tls-ca-cert-file {$certificate->authority}");
$context = ['context' => ['stream' => ['cafile' => $certificate->authority, 'local_cert' => $certificate->file, 'local_pk' => $certificate->key, 'verify_peer' => true]]];
$server = connection($tls, ['port' => $port, 'timeout' => 20]);
foreach ([
    'options' => ['options' => ['scheme' => 'tls'] + $context, 'cache' => $server],
    'own options' => ['cache' => $server + ['options' => ['scheme' => 'tls']] + $context],
    'scheme' => ['cache' => $server + ['scheme' => 'tls'] + $context],
    'host' => ['cache' => ['host' => 'tls://127.0.0.1'] + $server + $context],
    'url' => ['cache' => ['url' => "rediss://127.0.0.1:{$port}"] + $server + $context],
    'context alone' => ['cache' => $server + $context],
] as $key => $settings) {
    $app = laravel(['database.redis' => $settings]);
    same([true, 1], [Cache::put($key, 1, 600), $app['redis']->connection('cache')->exists("shop-preheat:{$key}")], $key);
}
laravel(['database.redis' => ['options' => ['scheme' => 'tls'], 'cache' => connection($redis, ['read_timeout' => 0.5])]]);
ini_set('error_log', scratch('errors.log'));
same([false, []], [Cache::put('in clear', 1, 600), keysOf($redis, '*clear')]);

$cluster = Cluster::start();
$app = laravel(['database.redis' => ['options' => ['read_timeout' => 20], 'clusters' => ['cache' => array_map(connection(...), $cluster->primaries())]]]);
same([true, true, false, true], [Cache::put('a', 1, 600), Cache::forget('a'), Cache::forget('a'), Cache::add('b', 1, 600)]);
same(1, $app['redis']->connection('cache')->exists('shop-preheat:b'));

$predis = ['client' => 'predis'];
foreach ([
    'redis://:secret@db:6379/0' => ['cache' => ['host' => 'db', 'password' => ['secret']]],
    'redis://ada:p%40ss@db:6379/0' => ['cache' => ['host' => 'db', 'password' => ['ada', 'p@ss']]],
    'redis://bo:x@db:6379/0' => ['cache' => ['host' => 'db', 'context' => ['auth' => ['user' => 'bo', 'pass' => 'x']]]],
    'redis://:y@db:6379/4' => ['options' => ['password' => 'y', 'database' => 4], 'cache' => ['host' => 'db', 'database' => 1]],
    'redis://[::1]:7000/2?timeout=5&connect_timeout=1.5' => ['cache' => 'tcp://[::1]:7000/2?timeout=1.5&read_timeout=5'],
    'redis://db:6379/0?timeout=86400' => ['cache' => ['host' => 'db', 'read_timeout' => -1, 'timeout' => 0]],
    'redis://db:6379/0?timeout=9&connect_timeout=9' => ['cache' => ['host' => 'db', 'timeout' => '9']],
    'redis://db:6379/1' => ['options' => ['persistent' => true, 'serializer' => 2], 'cache' => ['host' => 'db', 'database' => '1', 'max_retries' => 3, 'password' => null]],
    'rediss://db:6379/0?tls_name=redis.example' => ['cache' => ['host' => 'ssl://db', 'context' => ['ssl' => ['peer_name' => 'redis.example']]]],
    'rediss://:z@db:6379/0?timeout=3&tls_ca=%2Fca.pem' => $predis + ['options' => ['parameters' => ['password' => 'z']], 'cache' => ['host' => 'db', 'password' => null, 'scheme' => 'tls', 'ssl' => ['cafile' => '/ca.pem'], 'read_write_timeout' => 3]],
    'unix:///run/my%20redis.sock?db=2' => $predis + ['cache' => ['scheme' => 'unix', 'path' => '/run/my redis.sock', 'database' => 2]],
    'redis+sentinel://:z@a:26379,b:26379/main/1' => $predis + ['cache' => ['tcp://a:26379', 'tcp://b:26379', 'options' => ['replication' => 'sentinel', 'service' => 'main', 'parameters' => ['password' => 'z', 'database' => 1]]]],
    'redis+sentinel://a:26379/mymaster/0?sentinel_user=eye&sentinel_password=s' => $predis + ['cache' => ['tcp://eye:s@a:26379', 'options' => ['replication' => 'sentinel']]],
    'rediss+cluster://:z@a:6379' => ['clusters' => ['options' => ['password' => 'z'], 'cache' => [['url' => 'rediss://a:6379']]]],
] as $dsn => $settings) {
    same($dsn, Connection::named($settings, 'cache')->dsn());
    new Preheat\Cache($dsn);
}

$secure = fn(array $ssl) => ['cache' => connection($redis, ['scheme' => 'tls', 'password' => 'secret', 'context' => ['stream' => $ssl]])];
foreach ([
    'verify_peer' => $secure(['verify_peer' => false]),
    'verify_peer_name' => $secure(['verify_peer_name' => false]),
    'allow_self_signed' => $secure(['allow_self_signed' => true]),
    'passphrase' => $secure(['passphrase' => 'secret']),
    'ciphers' => $secure(['ciphers' => 'HIGH']),
    'scheme' => ['cache' => connection($redis, ['scheme' => 'tls', 'host' => 'tcp://127.0.0.1'])],
    'name' => ['options' => ['name' => 'shop'], 'cache' => connection($redis)],
    'client' => ['client' => 'phpredis-sentinel', 'cache' => connection($redis)],
    'failover' => ['clusters' => ['options' => ['failover' => 2], 'cache' => [connection($redis)]]],
    'cluster' => $predis + ['options' => ['cluster' => 'predis'], 'clusters' => ['cache' => [connection($redis)]]],
    'replication' => $predis + ['cache' => [connection($redis), 'options' => ['replication' => 'predis']]],
] as $setting => $settings) {
    laravel(['database.redis' => $settings]);
    $refusal = throws(InvalidArgumentException::class, fn() => Cache::get('a'), "'{$setting}' of the Redis connection 'cache'");
    check(!str_contains($refusal->getMessage(), 'secret'), 'a refusal hides the password');
}
echo "ok\n";
?>
--EXPECT--
ok
