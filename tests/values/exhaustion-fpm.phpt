--TEST--
A read of several times memory_limit ends its FPM request with PHP's usual fatal error, and the worker goes on
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
$fpm = Fpm::start(ini: ['preheat.shm_size' => '256M']);
$pid = $fpm->run(fn() => getmypid());
foreach (Exhaustion::all() as [$template, $methods]) {
    foreach ($methods as $method) {
        $trial = $template->unread();
        $fpm->run(fn() => $trial->store());
        $trial->assertFatal($method, $fpm->get($fpm->page(fn() => $trial->read($method))));
        $fpm->run(fn() => $trial->verify());
        same($pid, $fpm->run(fn() => getmypid()), "the worker after {$method} of {$trial->name()}");
    }
}
echo "ok\n";
?>
--EXPECT--
ok
