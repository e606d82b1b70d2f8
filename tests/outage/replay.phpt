--TEST--
A write that fails is false, invalidates the local entry, and is replayed as a delete by whoever is left
--FILE--
<?php
use Preheat\Cache;

foreach ([true, false] as $local) {
    $redis = RedisServer::start();
    $open = fn() => new Cache($redis->dsn(breaker_cool_down: 0.1), local: $local);
    $keys = ['set', 'deleted', 'tagged', 'untouched'];
    spawn(function () use ($open, $redis, $keys, $local) {
        $cache = $open();
        $cache->setMany(array_fill_keys($keys, 'old'));
        $cache->set('tagged', 'old', tags: ['tag']);
        $local && array_map(fn($key) => Local::keep($cache, $key), $keys);
        $redis->call('SAVE');
        throws(RuntimeException::class, fn() => $redis->call('SHUTDOWN', 'NOSAVE'));

        same([false, false, false], [$cache->set('set', 'new'), $cache->delete('deleted'), $cache->invalidateTags('tag')]);
        same($local ? ['untouched' => 'old'] : [], $cache->getMany($keys));
        same(3, $cache->stats()['replay_depth']);
    })->result();

    $redis->restart();
    $cache = $open();
    same([], $cache->getMany(['set', 'deleted', 'tagged']), 'what this host reads before the replay');
    eventually(fn() => $cache->stats()['replay_depth'] === 0, 'the replay');
    same(0, $redis->call('EXISTS', 'preheat:set', 'preheat:deleted'));
    $dsn = $redis->dsn();
    same(['untouched' => 'old'], (new Host())->run(fn() => (new Cache($dsn))->getMany($keys)));
}
echo "ok\n";
?>
--EXPECT--
ok
