--TEST--
A subscription notices a silent server, follows a failover, and survives a ring's dead node
--FILE--
<?php
use Preheat\{ConnectionException, Internal\Subscription};

/** Publishes until the message comes through. */
function hears(Subscription $subscription, RedisServer $server): void
{
    eventually(function () use ($subscription, $server) {
        $server->call('PUBLISH', 'changes', "\0{$server->port}");
        try {
            return in_array("\0{$server->port}", $subscription->receive(100, 0.1), true);
        } catch (ConnectionException) {
            return false;
        }
    }, "a message from {$server->port}");
}

$redis = RedisServer::start();
$subscription = new Subscription($redis->dsn(timeout: 1), ['changes']);
hears($subscription, $redis);
$redis->pause();
throws(ConnectionException::class, fn() => eventually(fn() => $subscription->receive(100, 0.1) === null), 'silent');
$redis->resume();
hears($subscription, $redis);

$group = SentinelGroup::start();
$subscription = new Subscription($group->dsn(), ['changes']);
hears($subscription, $old = $group->primaries()[0]);
$group->failOver();
$old->stop();
hears($subscription, $group->primaries()[0]);

$ring = Ring::start();
[$first, $second] = $ring->primaries();
$subscription = new Subscription($ring->dsn(), ['changes']);
hears($subscription, $first);
$first->stop();
hears($subscription, $second);
$first->restart();
hears($subscription, $first);
echo "ok\n";
--EXPECT--
ok
