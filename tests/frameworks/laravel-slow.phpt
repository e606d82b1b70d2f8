--TEST--
A slow callback runs once through Laravel, and no caller gets a time-out
--FILE--
<?php
use Illuminate\Support\Facades\Cache;
use Preheat\TimeoutException;

require __DIR__ . '/laravel.inc';
$dsn = RedisServer::start()->dsn();

laravel(['preheat.cache' => ['dsn' => $dsn] + SHORT_LEASES]);
same(array_fill(0, 10, 'loaded'), slowStampede(fn($load) => Cache::remember('report', 60, $load)));
same([1, 'loaded'], [marks('slow load'), Cache::get('report')]);

// A tagged add() is a load inside. Like Laravel's own, it must not wait until a callback has ended.
whileLoading(fn($load) => Cache::tags('t')->remember('added', 60, $load), function () {
    same([true, false], [Cache::tags('t')->add('added', 1, 60), Cache::tags('t')->add('added', 2, 60)]);
});
same([1, true, null], [Cache::tags('t')->get('added'), Cache::tags('t')->flush(), Cache::tags('t')->get('added')]);

laravel(['preheat.cache' => ['dsn' => $dsn, 'maxLoadTime' => null, 'lockTtl' => 60, 'lockWait' => 0.01]]);
$reads = [
    fn($load) => Cache::remember('a', 60, $load),
    fn($load) => Cache::rememberForever('b', $load),
    fn($load) => Cache::flexible('c', [60, 120], $load),
    fn($load) => Cache::tags('t')->remember('d', 60, $load),
];
foreach ($reads as $read) {
    whileLoading($read, fn() => same('its own', $read(fn() => 'its own')));
    same('slow', $read(fn() => 'again'));
}

Cache::define('item_*', fn(array $keys) => array_fill_keys($keys, 'its own'), tags: 't');
whileLoading(fn($load) => Cache::tags('t')->remember('item_1', 60, $load), function () {
    same(['item_1' => 'its own', 'item_2' => 'its own'], Cache::loadMany(['item_1', 'item_2']));
    same('its own', Cache::load('item_1'));
});
same(['item_1' => 'slow', 'item_2' => 'its own'], Cache::tags('t')->many(['item_1', 'item_2']));

Cache::tags('t')->put('item_4', null, 60);
whileLoading(fn($load) => Cache::tags('t')->remember('item_3', 60, $load), function () {
    same(['item_3' => 'its own', 'item_4' => 'its own'], Cache::loadMany(['item_3', 'item_4']));
});

$runs = 0;
throws(TimeoutException::class, function () use (&$runs) {
    Cache::remember('inner', 60, function () use (&$runs) {
        $runs++;
        throw new TimeoutException('of the callback');
    });
}, 'of the callback');
same(1, $runs);
echo "ok\n";
?>
--EXPECT--
ok
