--TEST--
A class that changes between two requests of an FPM worker gives a miss or the right object
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
foreach ([1, 0] as $opcache) {
    $worker = new FpmWorker(['opcache.enable' => $opcache]);
    foreach (ClassChange::all() as $change) {
        $texts = $worker->call("the request before '{$change->name}'", [$change, 'store']);
        $worker->call("the request after '{$change->name}'", [$change, 'read'], $texts);
    }
}
echo "ok\n";
?>
--EXPECT--
ok
