--TEST--
Graphs of objects come back as unserialize() gives them, when decoded and when the worker keeps them
--FILE--
<?php
$cache = newCache();
foreach ([GraphTrial::seeded(1, 400), GraphTrial::edges()] as $trials) {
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
