--TEST--
A read of several times memory_limit ends its FPM request with PHP's usual fatal error, and the worker goes on
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
$fpm = Fpm::start(ini: ['preheat.shm_size' => '256M']);
$pid = $fpm->run(fn() => getmypid());
foreach (Exhaustion::all() as [$trial, $methods]) {
    // A value that has been read before may be served in place, which takes no memory. So each read is a first one.
    foreach ($methods as $method) {
        $fpm->run(fn() => $trial->store());
        $trial->assertFatal($method, $fpm->get($fpm->page(fn() => $trial->read($method))));
    }
    $fpm->run(fn() => $trial->verify());
    same($pid, $fpm->run(fn() => getmypid()), "the worker after {$trial->name()}");
}
echo "ok\n";
?>
--EXPECT--
ok
