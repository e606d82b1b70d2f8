--TEST--
A host on the released library carries on with a sale that has refunds, withdrawals and extended holds
--SKIPIF--
<?php needsEnv('PREHEAT_RELEASED', 'a libpreheat.so built from commit 0526970');
--FILE--
<?php

use Preheat\{Reservation, Stock};

$dsn = RedisServer::start()->dsn();
$old = FleetWorker::released();
$stock = new Stock($dsn, 'sale');
$old->run(function () use ($dsn) {
    $stock = new Stock($dsn, 'sale');
    $stock->load(['tea' => 6], 600);
    $stock->reserve('paid', 'ann', ['tea' => 2]);
    $stock->confirm('paid');
});
$extended = eventually(function () use ($stock) {
    $stock->reserve($order = uniqid(), 'bob', ['tea' => 1], holdFor: 0.2);
    return $stock->extend($order, time() + 500) ? $order : null;
});
same([true, true], [$stock->refund('paid'), $stock->withdraw(['tea' => 3], 'broken')]);
pause(0.21);
$old->run(function () use ($dsn, $extended) {
    $stock = new Stock($dsn, 'sale');
    same(Reservation::Released, $stock->reserve('paid', 'ann', ['tea' => 2]));
    same([false, true], [$stock->confirm('paid'), $stock->release('paid')]);
    same(['tea' => ['loaded' => 3, 'remaining' => 2, 'held' => 1, 'confirmed' => 0]], $stock->levels());
    same(Reservation::Reserved, $stock->reserve('again', 'ann', ['tea' => 2], perUserLimit: 2));
    same(true, $stock->confirm($extended));
    same(['paid', $extended], array_column($stock->sales(), 'orderId'));
});

// It knows of no shortfall, so the units that it gives back go on sale. The next return here takes them.
$stock->withdraw(['tea' => 3], 'recall');
$old->run(fn() => (new Stock($dsn, 'sale'))->release('again'));
same([['tea' => 2], ['tea' => 3]], [$stock->remaining(), $stock->shortfall()]);
same([true, true], [$stock->refund($extended), $stock->refund('paid')]);
same([['tea' => 0], []], [$stock->remaining(), $stock->shortfall()]);

// Names that spell the ledger's own fields stay where both releases look for them.
$old->run(function () use ($dsn) {
    $stock = new Stock($dsn, 'names');
    same([true, true], [$stock->load(['tarted' => 5], 600), $stock->restock(['tarted' => 1], 'ecovery')]);
});
$stock = new Stock($dsn, 'names');
same([true, Reservation::Reserved], [$stock->restock(['tarted' => 1], 'ecovery'), $stock->reserve('o', 'ann', ['tarted' => 2])]);
same(['tarted' => 4], $old->run(fn() => (new Stock($dsn, 'names'))->remaining()));
echo "ok\n";
--EXPECT--
ok
