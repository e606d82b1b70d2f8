--TEST--
In a coroutine too, a read of several times memory_limit is PHP's usual fatal error
--SKIPIF--
<?php needsSwoole(); needsNativeSpeed();
--FILE--
<?php
$redis = RedisServer::start();
$host = new Host(['preheat.shm_size' => '256M']);
foreach ([[], ['dsn' => $redis->dsn(), 'local' => false]] as $options) {
    foreach (['rows' => 'getMany', 'objects' => 'rememberMany', 'one list of objects' => 'remember'] as $shape => $method) {
        $trial = new Exhaustion($shape, $options);
        $host->run(fn() => $trial->store());
        $trial->readOn($host, $method, inCoroutine: true);
        $host->run(fn() => $trial->verify());
    }
}
echo "ok\n";
?>
--EXPECT--
ok
