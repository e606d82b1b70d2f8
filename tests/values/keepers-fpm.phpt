--TEST--
What PHP keeps of a cached string or array does not harm later requests, when the value's memory has been reused
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
$redis = RedisServer::start();
$keepers = new Keepers($redis->port);
$keepers->createFiles();
$names = array_keys($keepers->all());

foreach ([1, 0] as $opcache) {
    $worker = new FpmWorker(['opcache.enable' => $opcache, 'preheat.shm_size' => '2M']);
    // The cached words come first, so that they are the ones that are kept.
    $seen = [];
    foreach ($names as $name) {
        $seen[$name] = $worker->call("{$name} from the cache", [$keepers, 'useCached'], $name);
    }
    for ($round = $served = 0; $served < 4 << 20; $round++) {
        check($round < 500, 'twice the size of the memory is served as worker hits');
        $served += $worker->call('the churn', [Keepers::class, 'churn'], $round);
    }
    foreach (['useFresh', 'useCached', 'useFresh'] as $use) {
        foreach ($names as $name) {
            $what = "{$use} of {$name} after the churn (OPcache: {$opcache})";
            same($seen[$name], $worker->call($what, [$keepers, $use], $name), $what);
        }
    }
}
echo "ok\n";
?>
--EXPECT--
ok
