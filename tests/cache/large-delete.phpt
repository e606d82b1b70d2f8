--TEST--
A large delete that throws for one key still deletes the others
--FILE--
<?php

use Preheat\{Cache, PreheatException};
use Preheat\Internal\Adapter;

$redis = RedisServer::start();
$redis->call('ACL', 'SETUSER', 'shop', 'on', '>secret', '+@all', 'allchannels', '~shop:open*');
$cache = new Cache("redis://shop:secret@127.0.0.1:{$redis->port}?timeout=20", 'shop:', local: false);
Adapter::configure($cache, throws: true);

// They are sent in three parts, of which the first fails.
$keys = ['closed', ...array_map(fn($number) => "open {$number}", range(1, 20_000))];
$cache->setMany(['open 15000' => 1, 'open 20000' => 2]);
same(2, $redis->call('EXISTS', 'shop:open 15000', 'shop:open 20000'));
throws(PreheatException::class, fn() => $cache->delete(...$keys), 'permissions');
same(0, $redis->call('EXISTS', 'shop:open 15000', 'shop:open 20000'));
echo "ok\n";
?>
--EXPECT--
ok
