--TEST--
Graphs of objects come back from Redis as unserialize() gives them
--SKIPIF--
<?php needsNativeSpeed();
--FILE--
<?php
$redis = RedisServer::start();
$cache = newCache(dsn: $redis->dsn(), local: false);
foreach ([GraphTrial::seeded(1001, 1400), GraphTrial::edges()] as $trials) {
    foreach ($trials as $trial) {
        $trial->store($cache);
        $trial->read($cache, 2);
        $trial->readTogether($cache);
    }
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
