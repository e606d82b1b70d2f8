--TEST--
A worker and two event consumers wait side by side in one process
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php
require __DIR__ . '/coroutines.inc';
require __DIR__ . '/../../php/vendor/autoload.php';

use Preheat\{Cache, Stop, Warmer};
use Preheat\Events\{Listener, RedisPubSub, RedisStream, Rule};
use Preheat\Queue\{Worker, WorkQueue};

$redis = RedisServer::start();
[$cache, $queue, $stop] = [new Cache($redis->dsn()), new WorkQueue($redis->dsn()), new Stop()];
$warmer = (new Warmer($cache))->register('*', array_flip(...));
$listen = fn($source) => (new Listener($cache, $source, [Rule::event('edited', reload: ['{id}'])], $warmer))->run($stop);
$until = function (Closure $holds): void {
    for ($end = now() + 40; !$holds(); Swoole\Coroutine::sleep(0.01)) {
        check(now() < $end, 'it happens in time');
    }
};

same([1, 1, 1, null], together(
    fn() => (new Worker($queue, $warmer))->run($stop)->warmed,
    fn() => $listen(new RedisStream($redis->dsn(), 'changes'))->reloaded,
    fn() => $listen(new RedisPubSub($redis->dsn(), 'changes'))->reloaded,
    function () use ($redis, $cache, $queue, $stop, $until) {
        $until(fn() => $redis->info('blocked_clients') === '2');
        $queue->enqueue(['a']);
        $redis->call('XADD', 'changes', '*', 'type', 'edited', 'id', 'b');
        $until(fn() => $redis->call('PUBLISH', 'changes', '{"type":"edited","id":"c"}') === 1);
        $until(fn() => count($cache->getMany(['a', 'b', 'c'])) === 3);
        $stop->request();
    },
));
echo "ok\n";
--EXPECT--
ok
