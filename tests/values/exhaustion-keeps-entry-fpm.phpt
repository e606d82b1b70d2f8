--TEST--
An entry stays when an FPM request hits memory_limit while building its objects, however often it has been read
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
$redis = RedisServer::start();
$fpm = Fpm::start(ini: ['preheat.shm_size' => '256M']);
$pid = $fpm->run(fn() => getmypid());
foreach ([[], ['dsn' => $redis->dsn(), 'local' => false], ['dsn' => $redis->dsn()]] as $options) {
    foreach (['remember', 'rememberMany'] as $method) {
        $trial = (new Exhaustion('one list of objects', $options))->unread();
        $fpm->run(fn() => $trial->store());
        $stored = $redis->call('GET', $trial->redisKey());
        same($options !== [], is_string($stored), 'whether Redis has the entry');
        $trial->assertFatal($method, $fpm->get($fpm->page(fn() => $trial->read($method))));
        check($stored === $redis->call('GET', $trial->redisKey()), "Redis's entry is as it was after {$method}");
        $fpm->run(fn() => $trial->verify());
    }
}

// A small value, served through its plan, of which a request holds more and more.
$fpm->run(fn() => newCache()->set('list', array_map(fn($n) => new Carrier([$n]), range(1, 200))));
contains(Exhaustion::ERROR, $fpm->get($fpm->page(function () {
    $cache = newCache();
    $held = new SplQueue();
    $held[] = Samples::workerCopy($cache, 'list');
    gc_mem_caches();
    // If earlier requests have left more than this in spare chunks, the first call only frees them.
    ini_set('memory_limit', '8M');
    ini_set('memory_limit', '8M');
    while (count($held) < 10_000) {
        $held[] = $cache->remember('list', null, fn() => 'loaded again');
    }
})));
same([$pid, [200]], $fpm->run(fn() => [getmypid(), Samples::workerCopy(newCache(), 'list')[199]->open]));
echo "ok\n";
?>
--EXPECT--
ok
