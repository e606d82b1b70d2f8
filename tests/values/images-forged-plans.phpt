--TEST--
The image of a forged plan gives a miss or a sound value, and never a refused class
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
$port = RedisServer::start()->port;
$fpm = Fpm::start();
$fpm->run(fn() => ForgeryTrial::disguises($port));
foreach ([10_001, 11_001, 12_001] as $first) {
    $counts = $fpm->run(fn() => ForgeryTrial::seeded($port, $first, $first + 999));
    check(min($counts) > 100, 'each outcome is common: ' . shown($counts));
}
check(!str_contains($fpm->master->output(), 'exited'), 'no worker has died');
echo "ok\n";
?>
--EXPECT--
ok
