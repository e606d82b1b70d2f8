--TEST--
Hosts on the released library and on this one never misread objects, and stop reloading them
--SKIPIF--
<?php needsEnv('PREHEAT_RELEASED', 'a libpreheat.so built from commit 0526970');
--FILE--
<?php
use Preheat\{Cache, Campaign, Reservation};

$redis = RedisServer::start();
$dsn = $redis->dsn();
[$old, $new] = [FleetWorker::released(), FleetWorker::current()];
$compatible = FleetWorker::current(['preheat.compatible_writes' => 1]);
$kindOf = fn(string $key) => RedisScript::kindOf($redis->call('GET', "preheat:$key"));

// Each gives the names of the values that it missed. Any other must be whole.
$write = fn(FleetWorker $host, string $group) => $host->run(function () use ($dsn, $group) {
    check((new Cache($dsn, "preheat:$group:"))->setMany(KeptValues::objects()), 'the values are stored');
});
$misses = fn(FleetWorker $host, string $group) => $host->run(function () use ($dsn, $group) {
    $cache = new Cache($dsn, "preheat:$group:");
    $missed = [];
    foreach ([1, 2, 3, 4] as $read) {
        foreach (KeptValues::objects() as $key => $value) {
            $found = $cache->get($key);
            $found === null ? $missed[$key] = $key : Samples::identical($value, $found, "read $read of $key");
        }
    }
    return array_values($missed);
});
$remember = fn(FleetWorker $host, string $group, array $tags) => $host->run(function () use ($dsn, $group, $tags) {
    $cache = new Cache($dsn, "preheat:$group:");
    foreach (KeptValues::objects() as $key => $value) {
        Samples::identical($value, $cache->remember($key, null, fn() => mark("$group $key") ?? $value, $tags), $key);
    }
});

$write($old, 'old');
same([], $misses($new, 'old'));

$write($new, 'new');
same([], $misses($new, 'new'));
same([], $misses($compatible, 'new'));
$isNewKind = fn(string $key) => in_array($kindOf("new:$key"), ['o', 'O'], true);
same(array_values(array_filter(array_keys(KeptValues::objects()), $isNewKind)), $misses($old, 'new'));
if (ini_get('preheat.compatible_writes') !== false) {
    check($isNewKind('object') && $isNewKind('many-objects'), 'objects are stored in the new kinds');
}

$write($compatible, 'compatible');
same(['p', 'P'], [$kindOf('compatible:object'), $kindOf('compatible:many-objects')]);
same([], $misses($old, 'compatible'));

// Who goes first, who second, and the most loads of a value.
$orders = ['new-first' => [$new, $old, 2], 'old-first' => [$old, $new, 1], 'compatible-first' => [$compatible, $old, 1]];
foreach ($orders as $order => [$first, $second, $most]) {
    foreach ([$order => [], "$order-tagged" => ['orders']] as $group => $tags) {
        for ($round = 0; $round < 5; $round++) {
            $remember($first, $group, $tags);
            $remember($second, $group, $tags);
        }
        foreach (array_keys(KeptValues::objects()) as $key) {
            between(1, $most, marks("$group $key"), "the loads of $key, $group");
        }
    }
}

// A campaign reloads only a catalog that is missing, so the released library must be able to read it.
[$startsAt, $endsAt] = [time() + 600, time() + 7200];
$details = KeptValues::objects();
$products = ['tea' => ['quantity' => 5, 'sample' => new KeptOrder(1), 'status' => KeptStatus::Open]];
$new->run(function () use ($dsn, $startsAt, $endsAt, $details, $products) {
    same(['warm'], (new Campaign($dsn, 'spring', $startsAt, $endsAt, fn() => $products, fn() => $details))->tick()['done']);
});
$old->run(function () use ($dsn, $startsAt, $endsAt, $details, $products) {
    $reload = fn() => throw new LogicException('The catalog is there');
    $campaign = new Campaign($dsn, 'spring', $startsAt, $endsAt, $reload, $reload);
    Samples::identical($details, $campaign->details());
    Samples::identical($products, $campaign->products());
    same([[], ['tea' => 5]], [$campaign->tick()['done'], $campaign->stock()->remaining()]);
    same(Reservation::NotOpen, $campaign->reserve('order-1', 'ann', ['tea' => 1]));
});
echo "ok\n";
?>
--EXPECT--
ok
