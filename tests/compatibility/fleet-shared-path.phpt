--TEST--
This library starts on the shm_path of a released one, which carries on unharmed
--SKIPIF--
<?php needsEnv('PREHEAT_RELEASED', 'a libpreheat.so built from commit 0526970');
--FILE--
<?php
use Preheat\Cache;

$dsn = RedisServer::start()->dsn();
$ini = ['preheat.shm_path' => scratch('segment')];
// Whether the two libraries share entries depends on their layouts, so each has a prefix of its own.
$store = fn(FleetWorker $worker, string $prefix) => $worker->run(function () use ($prefix) {
    same(true, (new Cache(null, $prefix))->setMany(KeptValues::all()));
});
$expect = fn(FleetWorker $worker, string $prefix) => $worker->run(function () use ($prefix) {
    foreach ([1, 2, 3, 4] as $read) {
        foreach (KeptValues::all() as $key => $value) {
            Samples::identical($value, (new Cache(null, $prefix))->get($key, 'a miss'), "read $read of $prefix$key");
        }
    }
});
$keep = fn(FleetWorker $worker) => $worker->run(fn() => Local::keep(new Cache($dsn), 'price'));
$change = function (FleetWorker $writer, FleetWorker $reader, int $price) use ($dsn, $keep) {
    $keep($reader);
    $writer->run(fn() => (new Cache($dsn))->set('price', $price));
    $reader->run(fn() => Local::seesInTime(new Cache($dsn), 'price', $price));
};

$old = FleetWorker::released($ini);
$store($old, 'old:');
$expect($old, 'old:');
$old->run(fn() => (new Cache($dsn))->set('price', 1));
same(1, $keep($old));

$new = FleetWorker::current($ini);
$store($new, 'new:');
$expect($new, 'new:');
$expect($old, 'old:');
$store($old, 'old, later:');
$change($new, $old, 2);
$change($old, $new, 3);

// Each newcomer joins the processes of its own release.
$laterOld = FleetWorker::released($ini);
$expect($laterOld, 'old:');
$expect($laterOld, 'old, later:');
$laterNew = FleetWorker::current($ini);
$expect($laterNew, 'new:');

// The deployment ends, and is then rolled back.
$old->kill();
$laterOld->kill();
$expect($new, 'new:');
$lastNew = FleetWorker::current($ini);
$store($lastNew, 'new, last:');
$expect($new, 'new, last:');
$rolledBack = FleetWorker::released($ini);
$store($rolledBack, 'rolled back:');
$expect($rolledBack, 'rolled back:');
$change($new, $rolledBack, 4);

// The released library also starts on a path that this one used first.
$ini = ['preheat.shm_path' => scratch('second')];
$store($first = FleetWorker::current($ini), 'new:');
$store($second = FleetWorker::released($ini), 'old:');
$expect(FleetWorker::current($ini), 'new:');
$expect($second, 'old:');
$second->kill();
$expect(FleetWorker::current($ini), 'new:');
same(0, filesize(scratch('second')), 'the size of the file whose users have gone');
echo "ok\n";
?>
--EXPECT--
ok
