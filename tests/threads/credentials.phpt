--TEST--
Threads share one call of a credentials callback, and one that has none does not get in their way
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

use Preheat\{Cache, Credentials};

$redis = RedisServer::start();
$user = new RotatingUser([$redis->port]);
$user->rotate();
$dsn = $redis->dsn(credentials: 'iam', timeout: 60);
$output = ThreadedPhp::run(function () use ($user, $dsn): void {
    if (THREAD === 4) {
        Credentials::provide('another', fn() => 'unused');
        while (marks('done ' . REQUEST) < 4 && marks('failed') === 0) {
            new Cache($dsn, local: false);
            usleep(100);
        }
        return;
    }
    mark('asking ' . REQUEST);
    Credentials::provide('iam', function () use ($user): array {
        mark('called');
        awaitMark('asking ' . REQUEST, 4);
        // Time for the others to find that there is no answer yet.
        pause(0.2);
        return ['shop', $user->token()];
    }, refresh: INF);
    try {
        (new Cache($dsn, local: false))->increment('n');
    } catch (Throwable $thrown) {
        mark('failed');
        throw $thrown;
    } finally {
        barrier('done ' . REQUEST, 4);
        THREAD === 0 && REQUEST === 0 && $user->rotate();
        barrier('rotated ' . REQUEST, 4);
    }
}, threads: 5, requests: 2);
$count = (new Cache($user->dsn($redis->dsn(timeout: 60), 'address'), local: false))->get('n');
same(['', 8, 2], [$output, $count, marks('called')]);
echo "ok\n";
?>
--EXPECT--
ok
