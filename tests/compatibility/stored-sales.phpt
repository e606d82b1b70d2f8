--TEST--
A release's stock, orders and campaign carry on
--FILE--
<?php
use Preheat\{Campaign, OrderState, Phase, Reservation, Stock};

foreach (Release::all() as $release) {
    $dsn = $release->redis('sales')->dsn();
    $facts = $release->facts('sales');

    $stock = new Stock($dsn, 'tea time');
    equal([
        'tea' => ['loaded' => 15, 'remaining' => 10, 'held' => 3, 'confirmed' => 2],
        'pot' => ['loaded' => 1, 'remaining' => 0, 'held' => 0, 'confirmed' => 1],
    ], $stock->levels());
    [$sale] = $stock->sales();
    same(['confirmed', 'ann', $facts['confirmedAt']], [$sale['orderId'], $sale['userId'], $sale['confirmedAt']]);
    equal(['tea' => 2, 'pot' => 1], $sale['items']);
    same(1, $stock->acknowledge($sale['id']));

    // Once the host refuses a SKU by itself, only the stored filter lets the retry of an old order through.
    foreach (range(1, 20) as $attempt) {
        same(Reservation::SoldOut, $stock->reserve("late-$attempt", 'joe', ['pot' => 1]));
        same(Reservation::Reserved, $stock->reserve('confirmed', 'ann', ['tea' => 2, 'pot' => 1]));
    }
    same(Reservation::Released, $stock->reserve('released', 'eve', ['tea' => 1]));
    same(Reservation::Expired, $stock->reserve('overdue', 'joe', ['tea' => 4]));
    same(Reservation::LimitReached, $stock->reserve('more', 'bob', ['tea' => 1], perUserLimit: 3));
    same(Reservation::Reserved, $stock->reserve('more', 'bob', ['tea' => 1], perUserLimit: 4));
    same([true, true], [$stock->confirm('held'), $stock->restock(['tea' => 5], 'refund-1')]);
    same(['held'], array_column($stock->sales(), 'orderId'));
    equal(['tea' => 9, 'pot' => 0], $stock->remaining());

    $states = array_map(fn($order) => $stock->order($order)['state'], ['confirmed', 'released', 'overdue', 'more']);
    same([OrderState::Confirmed, OrderState::Released, OrderState::Expired, OrderState::Held], $states);
    same([true, false], [$stock->refund('confirmed'), $stock->refund('released')]);
    same(true, $stock->withdraw(['tea' => 12], 'refund-1'));
    equal([['tea' => 0, 'pot' => 1], ['tea' => 1]], [$stock->remaining(), $stock->shortfall()]);

    $unexpected = fn() => throw new LogicException('The release has done this');
    $sold = [];
    $onSales = function (array $sales) use (&$sold) {
        $sold = array_column($sales, 'items', 'orderId');
    };
    $campaign = new Campaign($dsn, 'spring', $facts['startsAt'], $facts['endsAt'], $unexpected, $unexpected, $unexpected, $onSales);
    same(Phase::Active, $campaign->phase());
    Samples::identical(['title' => 'Spring sale', 'sample' => new KeptOrder(3)], $campaign->details());
    same([
        'pot' => ['quantity' => 1, 'status' => KeptStatus::Open],
        'tea' => ['quantity' => 10, 'sold' => 2, 'price' => 4.5],
    ], $campaign->products());
    same([4.5, null], [$campaign->product('tea')['price'], $campaign->product('cup')]);
    $state = $campaign->tick();
    same([true, ['sales'], null], [$state['started'], $state['done'], $state['error']]);
    same([9, 7, 2], [$state['loaded'], $state['remaining'], $state['confirmed']]);
    same(['order-1' => ['tea' => 2]], $sold);
    same(Reservation::Reserved, $campaign->reserve('order-2', 'bob', ['tea' => 6]));
    same(Reservation::SoldOut, $campaign->reserve('order-3', 'eve', ['tea' => 1]));
}

foreach (Release::with('refunds.redis') as $release) {
    $stock = new Stock($release->redis('refunds')->dsn(), 'tea time');
    same([OrderState::Refunded, false], [$stock->order('refunded')['state'], $stock->confirm('refunded')]);
    equal($release->facts('refunds')['heldUntil'], $stock->order('extended')['heldUntil']);
    same(true, $stock->withdraw(['tea' => 3, 'pot' => 1], 'breakage'));
    equal([['tea' => 7, 'pot' => 0], ['pot' => 1]], [$stock->remaining(), $stock->shortfall()]);
    $stock->release('extended');
    equal([['tea' => 7, 'pot' => 1], []], [$stock->remaining(), $stock->shortfall()]);
}
echo "ok\n";
?>
--EXPECT--
ok
