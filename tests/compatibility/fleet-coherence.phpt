--TEST--
Hosts on the released library and on this one see each other's changes in their local levels
--SKIPIF--
<?php needsEnv('PREHEAT_RELEASED', 'a libpreheat.so built from commit 0526970');
--FILE--
<?php
use Preheat\Cache;

$changes = [
    'delete' => null,
    'invalidate' => null,
    'clear' => null,
    'plain' => ['version' => 2],
    'object' => new KeptOrder(2),
];
foreach (['tracking' => '', 'publishing' => 'user default on nopass ~* &* +@all -client'] as $mode => $config) {
    $redis = RedisServer::start($config);
    $dsn = $redis->dsn();
    [$old, $new] = [FleetWorker::released(), FleetWorker::current()];
    foreach (['old' => [$old, $new], 'new' => [$new, $old]] as $side => [$reader, $writer]) {
        foreach (['array' => ['version' => 1], 'object' => new KeptOrder(1)] as $shape => $before) {
            foreach ($changes as $change => $after) {
                $key = "$side $shape $change";
                $reader->run(function () use ($dsn, $key, $before, $mode) {
                    $cache = new Cache($dsn);
                    $cache->set($key, $before, tags: ["tag $key"]);
                    Local::keep($cache, $key);
                    Samples::identical($before, $cache->get($key));
                    same($mode, $cache->stats()['coherence']);
                });
                $writer->run(function () use ($dsn, $key, $change, $after) {
                    $cache = new Cache($dsn);
                    same(true, match ($change) {
                        'delete' => $cache->delete($key),
                        'invalidate' => $cache->invalidateTags("tag $key"),
                        'clear' => $cache->clear($key),
                        default => $cache->set($key, $after),
                    });
                });
                // To the released library, a value of a later kind is a miss. It must still drop the one it had.
                $isMiss = $side === 'old' && $change === 'object' && RedisScript::kindOf($redis->call('GET', "preheat:$key")) !== 'p';
                $expected = $isMiss ? null : $after;
                $reader->run(function () use ($dsn, $key, $before, $expected) {
                    $cache = new Cache($dsn);
                    eventually(fn() => $cache->get($key) != $before, "the change of $key", 10);
                    Samples::identical($expected, $cache->get($key), $key);
                });
            }
        }
    }
}
echo "ok\n";
?>
--EXPECT--
ok
