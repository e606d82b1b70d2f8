--TEST--
An entry stays in Redis and in memory when building its objects hits memory_limit
--SKIPIF--
<?php needsNativeSpeed();
--FILE--
<?php
$redis = RedisServer::start();
$host = new Host(['preheat.shm_size' => '256M']);
foreach ([[], ['dsn' => $redis->dsn(), 'local' => false], ['dsn' => $redis->dsn()]] as $options) {
    $trial = new Exhaustion('one list of objects', $options);
    $host->run(fn() => $trial->store());
    $stored = $redis->call('GET', $trial->redisKey());
    same($options !== [], is_string($stored), 'whether Redis has the entry');
    foreach (['remember', 'rememberMany'] as $method) {
        $trial->readOn($host, $method);
        check($stored === $redis->call('GET', $trial->redisKey()), "Redis's entry is as it was after {$method}");
        $host->run(fn() => $trial->verify());
    }
}
echo "ok\n";
?>
--EXPECT--
ok
