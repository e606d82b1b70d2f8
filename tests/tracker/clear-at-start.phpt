--TEST--
A clear() that races with the host's first look at Redis is not undone by a later loss
--FILE--
<?php
use Preheat\HotTracker;

$redis = RedisServer::start();
$dsn = $redis->dsn();
foreach (range(1, 40) as $_) {
    $host = new Host();
    $host->run(function () use ($dsn) {
        $tracker = HotTracker::frequency($dsn, threshold: 1);
        // This starts the flusher, which looks at once.
        $tracker->record('old', 9);
        $tracker->clear();
    });
    $redis->call('FLUSHALL');
    same(['new'], $host->run(function () use ($dsn) {
        $tracker = HotTracker::frequency($dsn, threshold: 1);
        $tracker->record('new', 7);
        $tracker->flush();
        return $tracker->hotKeys();
    }));
}
echo "ok\n";
?>
--EXPECT--
ok
