--TEST--
A read of several times memory_limit is PHP's usual fatal error, and shutdown functions can use the cache
--SKIPIF--
<?php needsNativeSpeed();
--FILE--
<?php
$host = new Host(['preheat.shm_size' => '256M']);
foreach (Exhaustion::all() as [$trial, $methods]) {
    $host->run(fn() => $trial->store());
    foreach ($methods as $method) {
        $trial->readOn($host, $method);
    }
    $host->run(fn() => $trial->verify());
}
echo "ok\n";
?>
--EXPECT--
ok
