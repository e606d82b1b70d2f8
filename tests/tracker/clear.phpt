--TEST--
No host undoes clear(), even after a later loss
--FILE--
<?php
use Preheat\HotTracker;

require __DIR__ . '/backups.inc';

$redis = RedisServer::start();
$dsn = $redis->dsn();
$other = (new Host())->spawn(function () use ($dsn) {
    $tracker = HotTracker::frequency($dsn, threshold: 1);
    $tracker->record('old', 50);
    $tracker->flush();
    mark('recorded');
    awaitMark('cleared');
    same([], $tracker->hotKeys());
    $tracker->record('new', 7);
    $tracker->flush();
    mark('recorded');
    awaitMark('wiped');
    return $tracker->top();
});
// This one sleeps through all of it, with a backup in its shared memory.
$asleep = new Host();
awaitMark('recorded');
awaitBackup($redis);
same(['old'], $asleep->run(fn() => HotTracker::frequency($dsn, threshold: 1)->hotKeys()));

// Its process ends before the loss, which would let a late copy of its counts be added again.
$clearing = new Host();
same([true, []], $clearing->run(function () use ($dsn) {
    $tracker = HotTracker::frequency($dsn, threshold: 1);
    $tracker->record('unsent', 9);
    $tracker->clear();
    return [$tracker->recover(), $tracker->top()];
}));
mark('cleared');
awaitMark('recorded', 2);
$redis->call('FLUSHALL');
mark('wiped');
same([['key' => 'new', 'score' => 7.0]], $other->result());
same(['new'], $asleep->run(fn() => HotTracker::frequency($dsn, threshold: 1)->hotKeys()));
same(['new'], $clearing->run(fn() => HotTracker::frequency($dsn, threshold: 1)->hotKeys()));

foreach ([HotTracker::frequency(threshold: 1), HotTracker::decay(threshold: 1), HotTracker::rate($dsn, window: 100, threshold: 0.01)] as $tracker) {
    $tracker->record('key', 5);
    $tracker->clear();
    same([[], false], [$tracker->top(), $tracker->isHot('key')]);
}
$redis->stop();
throws(Preheat\ConnectionException::class, $tracker->clear(...));
echo "ok\n";
?>
--EXPECT--
ok
