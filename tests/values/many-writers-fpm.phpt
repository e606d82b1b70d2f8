--TEST--
No writer changes a cached value or harms its FPM worker, with OPcache or without
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
foreach ([1 => 1, 2 => 0] as $seed => $opcache) {
    $worker = new FpmWorker(['opcache.enable' => $opcache]);
    $schedule = WriteTrial::schedule($seed);
    $trials = array_unique(array_column($schedule, 0), SORT_REGULAR);
    foreach ($trials as $trial) {
        $worker->call('the store', [$trial, 'store']);
    }
    foreach ($schedule as [$trial, $name, $secondHolder]) {
        $what = "'{$name}' (seed {$seed})";
        $worker->call($what, [$trial, 'writeWith'], $name, $secondHolder);
        $worker->call("the request after {$what}", [$trial, 'verify'], $what);
    }
}
echo "ok\n";
?>
--EXPECT--
ok
