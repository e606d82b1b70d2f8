--TEST--
A forged plan with the right checksum is a miss or a sound value, and never has a refused class
--FILE--
<?php
$port = RedisServer::start()->port;
$seeds = getenv('PREHEAT_TEST_VALGRIND') ? 300 : 3000;
ForgeryTrial::disguises($port);
$counts = ForgeryTrial::seeded($port, 1, $seeds);
check(min($counts) > $seeds / 10, 'each outcome is common: ' . shown($counts));
echo "ok\n";
?>
--EXPECT--
ok
