--TEST--
Where Redis refuses tracking, a release's published invalidation is understood, and is still sent
--FILE--
<?php
use Preheat\Cache;

foreach (Release::all() as $release) {
    [[, $channel, $message]] = $release->commands('invalidation');
    $redis = RedisServer::start('user default on nopass ~* &* +@all -client');
    $cache = new Cache($redis->dsn());
    $keys = ['tea', "pot\0"];
    $cache->get('tea');
    eventually(fn() => $cache->stats()['coherence'] === 'publishing');

    // Written by another client, so that nothing else is published.
    array_map(fn($key) => $redis->call('SET', "preheat:$key", "\xC1\x01\0\0\0\0\0\0\0i1"), $keys);
    array_map(fn($key) => same(1, Local::keep($cache, $key)), $keys);
    $heard = $cache->stats()['invalidations'];
    $redis->call('DEL', ...array_map(fn($key) => "preheat:$key", $keys));
    same(1, $redis->call('PUBLISH', $channel, $message), 'the number of listeners');
    eventually(fn() => $cache->stats()['invalidations'] === $heard + 2, 'both keys to be heard');
    same([], $cache->getMany($keys));

    $subscriber = new Resp($redis->port);
    $subscriber->call('SUBSCRIBE', $channel);
    $cache->delete(...$keys);
    same(['message', $channel, $message], $subscriber->read());
}
echo "ok\n";
?>
--EXPECT--
ok
