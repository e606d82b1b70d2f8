--TEST--
Hosts on the released library and on this one share plain values, loads, counters, locks and stock
--SKIPIF--
<?php needsEnv('PREHEAT_RELEASED', 'a libpreheat.so built from commit 0526970');
--FILE--
<?php
use Preheat\{Cache, Lock, RateLimiter, Reservation, Stock, TimeoutException};

[$old, $new] = [FleetWorker::released(), FleetWorker::current()];
foreach ([[$old, $new], [$new, $old]] as [$first, $second]) {
    $dsn = RedisServer::start()->dsn();
    $first->run(function () use ($dsn) {
        (new Cache($dsn))->setMany(KeptValues::plain());
        (new Cache($dsn, 'json:', codec: 'json'))->setMany(KeptValues::json());
        same(2, (new Cache($dsn))->increment('visits', 2));
        same(true, (new Lock($dsn, 'import', 600, 'first'))->acquire());
        same(true, (new RateLimiter($dsn, 'mail', 0.0001, burst: 3))->tryTake(2));
        $stock = new Stock($dsn, 'sale');
        $stock->load(['tea' => 3], 600);
        same(Reservation::Reserved, $stock->reserve('order-1', 'ann', ['tea' => 2]));
    });
    $second->run(function () use ($dsn) {
        $cache = new Cache($dsn);
        foreach (KeptValues::plain() as $key => $value) {
            Samples::identical($value, $cache->remember($key, null, fn() => 'a load'), $key);
        }
        same(KeptValues::json(), (new Cache($dsn, 'json:', codec: 'json'))->getMany(array_keys(KeptValues::json())));
        same([5, false], [$cache->increment('visits', 3), $cache->add('visits', 0)]);
        $lock = new Lock($dsn, 'import');
        same([false, 'first'], [$lock->acquire(), $lock->currentOwner()]);
        same(true, (new Lock($dsn, 'import', owner: 'first'))->release());
        $limiter = new RateLimiter($dsn, 'mail', 0.0001, burst: 3);
        same([true, false], [$limiter->tryTake(), $limiter->tryTake()]);
        $stock = new Stock($dsn, 'sale');
        same(Reservation::SoldOut, $stock->reserve('order-2', 'bob', ['tea' => 2]));
        same(Reservation::Reserved, $stock->reserve('order-2', 'bob', ['tea' => 1]));
        same(true, $stock->confirm('order-1'));
    });
    $first->run(function () use ($dsn) {
        same(6, (new Cache($dsn))->increment('visits'));
        same(true, (new Lock($dsn, 'import'))->acquire());
        $stock = new Stock($dsn, 'sale');
        same(['tea' => ['loaded' => 3, 'remaining' => 0, 'held' => 1, 'confirmed' => 2]], $stock->levels());
        same(['order-1'], array_column($stock->sales(), 'orderId'));
    });

    // While one side loads, the other waits. If the other deletes the key, the load is not stored.
    $event = "load at $dsn";
    $first->start(function () use ($dsn, $event) {
        return (new Cache($dsn, lockTtl: 600))->remember('slow', null, fn() => barrier($event, 2) ?? 'overtaken');
    });
    awaitMark($event);
    $second->run(function () use ($dsn) {
        $cache = new Cache($dsn, lockWait: 0.05);
        throws(TimeoutException::class, fn() => $cache->remember('slow', null, fn() => 'a second load'));
        $cache->delete('slow');
    });
    mark($event);
    same('overtaken', $first->result());
    same(false, (new Cache($dsn, local: false))->has('slow'));
}
echo "ok\n";
?>
--EXPECT--
ok
