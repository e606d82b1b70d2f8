--TEST--
A SKU is not mistaken for the note that a campaign has started, nor a restock for a recovery
--FILE--
<?php

use Preheat\{Reservation, Stock};

require __DIR__ . '/shop.inc';

$redis = RedisServer::start();
$sellsAndStartsOnce = function (Shop $shop, Preheat\Campaign $campaign) use ($redis): void {
    same(Reservation::Reserved, $campaign->reserve('o', 'ann', ['tarted' => 2]));
    // The ledger has the only other note of the hook.
    same(1, $redis->call('DEL', $shop->key('record')));
    same([[], 3], [$campaign->tick()['done'], $campaign->stock()->remaining()['tarted']]);
};

$shop = new Shop($redis->dsn(), 'early');
$shop->products['tarted'] = ['quantity' => 5];
$campaign = $shop->open();
same(['start'], $campaign->tick()['done']);
$sellsAndStartsOnce($shop, $campaign);

$shop = new Shop($redis->dsn(), 'later');
$campaign = $shop->open();
same(['start'], $campaign->tick()['done']);
$campaign->reserve('first', 'bob', ['tea' => 1]);
same(Reservation::UnknownSku, $campaign->reserve('o', 'ann', ['tarted' => 1]));
same(true, $campaign->stock()->restock(['tarted' => 5]));
$sellsAndStartsOnce($shop, $campaign);

// A recovered order may name a SKU that is no longer on sale.
$campaign = (new Shop($redis->dsn(), 'recovered'))->campaign(-1, 3600);
same(true, $campaign->recover([['orderId' => 'paid', 'userId' => 'ann', 'items' => ['tarted' => 1]]]));
same([['start'], true], [$campaign->tick()['done'], $campaign->stock()->refund('paid')]);

foreach (['load', 'recover'] as $fill) {
    $stock = new Stock($redis->dsn(), $fill);
    same(true, $stock->$fill(['tea' => 1], 600));
    same([true, true], [$stock->restock(['tea' => 2], 'ecovery'), $stock->restock(['tea' => 2], 'ecovery')]);
    same(['tea' => 3], $stock->remaining(), "the stock after {$fill}()");
}
echo "ok\n";
--EXPECT--
ok
