--TEST--
An extension that writes into a cached array under FPM cannot change what later requests read
--SKIPIF--
<?php needsSwoole(); needsFpm();
--FILE--
<?php
$fpm = Fpm::start(pool: ['rlimit_core = 0']);
foreach ([Placement::Top, Placement::Nested, Placement::Property] as $placement) {
    $trial = new WriteTrial($placement, ['timeout' => 1, 'open_tcp_nodelay' => true]);
    $fpm->run(fn() => $trial->store());
    // Swoole writes even into an immutable array, so this request may lose its worker.
    $fpm->get($fpm->page(function () use ($placement) {
        $client = new Swoole\Client(SWOOLE_SOCK_TCP);
        $client->setting = $placement->unwrap(Samples::workerCopy(newCache(), $placement->value));
        mark($placement->value);
        $client->set(['timeout' => 9]);
    }));
    same(1, marks($placement->value));
    $fpm->run(fn() => $trial->verify("Swoole's write"));
}
echo "ok\n";
?>
--EXPECT--
ok
