--TEST--
Each of many threads that use Redis at once keeps its connection
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

use Preheat\Cache;

$redis = RedisServer::start();
[$port, $dsn] = [$redis->port, $redis->dsn(timeout: 100, move_bound: 0)];
$output = ThreadedPhp::run(function () use ($port, $dsn): void {
    $cache = new Cache($dsn, local: false);
    $admin = THREAD === 24 ? new Resp($port) : null;
    $info = fn(string $name): int => preg_match("/^{$name}:(\\d+)/m", $admin->call('INFO'), $match) ? (int) $match[1] : -1;
    $admin && $cache->set('first', 1);
    foreach ([1, 2] as $round) {
        $admin?->call('CLIENT', 'PAUSE', 100_000, 'WRITE');
        barrier("paused {$round}", 25);
        if ($admin === null) {
            check($cache->set('thread ' . THREAD, $round), 'it is written');
        } else {
            eventually(fn() => $info('blocked_clients') === 24, 'every thread to be in a call');
            $connections[] = $info('total_connections_received');
            $admin->call('CLIENT', 'UNPAUSE');
        }
        barrier("written {$round}", 25);
    }
    echo $admin === null ? '' : $connections[1] - $connections[0];
}, threads: 25);
same('0', $output, 'the new connections of the second round');
echo "ok\n";
?>
--EXPECT--
ok
