--TEST--
Graphs of objects come back as unserialize() gives them, when decoded and when the worker keeps them
--FILE--
<?php
$cache = newCache();
$sets = getenv('PREHEAT_TEST_VALGRIND') ? [GraphTrial::seeded(1, 30)] : [GraphTrial::seeded(1, 400), GraphTrial::edges()];
foreach ($sets as $trials) {
    foreach ($trials as $trial) {
        $trial->store($cache);
        $trial->readOften($cache);
    }
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
