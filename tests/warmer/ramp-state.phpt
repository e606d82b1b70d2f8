--TEST--
Eviction and outages neither end a ramp, start it again, nor falsify its counts
--FILE--
<?php
require __DIR__ . '/../../php/vendor/autoload.php';

use Preheat\{Cache, ConnectionException};
use Preheat\Warming\{Ramp, RampRules};

$redis = RedisServer::start();
[$dsn, $autoload] = [$redis->dsn(), __DIR__ . '/../../php/vendor/autoload.php'];
$cache = new Cache();
$rules = new RampRules([5, 50, 100], interval: 0.04, minReads: 50);
$evict = fn(string $pattern) => check($redis->call('DEL', ...$redis->call('KEYS', "preheat-ramp:1:{$pattern}")) > 0, 'keys went');
$ticked = fn(Ramp $ramp) => pause(0.05) ?? $ramp->percent();
$elsewhere = fn(string $name) => (new Host())->run(function () use ($dsn, $autoload, $name) {
    require $autoload;
    return (new Ramp($dsn, $name, new Cache(), new RampRules(interval: 1000), autoStart: true))->percent();
});

$ramp = new Ramp($dsn, 'launch', $cache, $rules);
$ramp->start();
foreach (['round:launch', 'copy:launch', '*'] as $pattern) {
    $evict($pattern);
    same([5.0, 5.0], [$ticked($ramp), $elsewhere('launch')], "the percentages without {$pattern}");
}

$evict('*');
same(5.0, $ticked(new Ramp(str_replace('://', '://default:new-token@', $dsn), 'launch', $cache, $rules)), 'a new password');

// With its misses gone, the step would look healthy.
$cache->set('hit', 1);
$cache->getMany(range(1, 40));
same([5.0, 40], [$ticked($ramp), $ramp->status()['misses']]);
$evict('misses:*');
array_map($cache->get(...), array_fill(0, 60, 'hit'));
same([5.0, 0], [$ticked($ramp), $ramp->status()['hits']]);
array_map($cache->get(...), array_fill(0, 60, 'hit'));
same(50.0, $ticked($ramp));

$automatic = new Ramp($dsn, 'cold', $cache, $rules, autoStart: true);
$automatic->finish();
$evict('round:cold');
same([100.0, 100.0], [$elsewhere('cold'), $ticked($automatic)]);
ini_set('log_errors', '1');
$redis->call('FLUSHALL');
same(5.0, $ticked($automatic));
contains('lost the state of the ramp "cold"', logged());

// A server that is down has lost nothing, whatever the others answer.
$ring = Ring::start(2);
$ramps = array_map(fn($id) => new Ramp($ring->dsn(), "r{$id}", $cache, $rules, autoStart: true), range(0, 59));
array_map(fn($ramp) => $ramp->start(), $ramps);
$rounds = $ring->nodes[0]->call('KEYS', 'preheat-ramp:1:round:*');
check($rounds !== [], 'the server has rounds');
$ring->nodes[0]->stop();
foreach ($rounds as $key) {
    throws(ConnectionException::class, $ramps[substr($key, strlen('preheat-ramp:1:round:r'))]->status(...));
}
echo "ok\n";
?>
--EXPECT--
ok
