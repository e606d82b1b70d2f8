--TEST--
A write sees another host's tag invalidation at once, though this host has not heard of it
--FILE--
<?php
use Preheat\Cache;
use Preheat\Internal\Adapter;

// With no invalidations, a local copy of the token stays for most of a second.
$redis = RedisServer::start('user default on nopass ~* &* +@all -client|tracking -subscribe');
$cache = new Cache($redis->dsn());
$writes = [
    [1, fn() => $cache->increment('key')],
    [true, fn() => $cache->add('key', 'new')],
    [false, fn() => Adapter::rewrite($cache, 'key', 60)],
    [false, fn() => Adapter::remove($cache, 'key')],
];
foreach ($writes as [$answer, $write]) {
    $cache->set('key', 41, tags: ['tag']);
    same(41, Local::keep($cache, 'key'));
    same(1, $redis->call('DEL', "preheat:\0tag:tag"));
    same($answer, $write());
}
echo "ok\n";
?>
--EXPECT--
ok
