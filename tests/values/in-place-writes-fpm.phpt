--TEST--
What PHP writes into a cached array in place reaches no later FPM request
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
$worker = new FpmWorker();
foreach (Placement::cases() as $placement) {
    $trial = new WriteTrial($placement, Samples::row(1));
    $worker->call('the store', [$trial, 'store']);
    foreach (array_keys(InPlaceWriters::all()) as $name) {
        $what = "'{$name}' (array: {$placement->value})";
        $worker->call($what, [$trial, 'writeWith'], $name, 'never');
        $worker->call("the request after {$what}", [$trial, 'verify'], $what);
    }
    $worker->call("the writers with second holders (array: {$placement->value})", [$trial, 'writeInPlace']);
}
echo "ok\n";
?>
--EXPECT--
ok
