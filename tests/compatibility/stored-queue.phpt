--TEST--
A release's jobs, batches and dead letters are read, and finished
--FILE--
<?php
use Preheat\{Cache, Stop, Warmer};
use Preheat\Events\{RedisPubSub, RedisStream};
use Preheat\Queue\{Batch, Worker, WorkQueue};

require __DIR__ . '/../../php/vendor/autoload.php';

foreach (Release::all() as $release) {
    $dsn = $release->redis('queue')->dsn();
    $ids = $release->facts('jobs');
    $recordedAt = $release->facts('queue')['recordedAt'];
    $queue = new WorkQueue($dsn, 'catalog', prefetch: 1, takeoverAfter: 0.5);

    same(['depth' => 4, 'deadLetters' => 1], $queue->status());
    equal(
        [$ids['failed'] => 'failed', $ids['taken'] => 'running', $ids['low'] => 'running', $ids['high'] => 'running'],
        array_column($queue->jobs(), 'state', 'id'),
    );
    $job = $queue->job($ids['failed']);
    same([3, 2, 1, 1], [$job->keys, $job->batches, $job->doneBatches, $job->deadBatches]);
    same([1, 1, 1], [$job->totals->warmed, $job->totals->absent, $job->totals->failed]);
    between($recordedAt - 60, $recordedAt + 1, $job->createdAt);

    [$letter] = $queue->deadLetters()->list();
    equal(new Batch($ids['failed'], 1, ['bad'], false, 0), Batch::from($letter->message));
    contains('no database', $letter->reason);
    between($recordedAt - 60, $recordedAt + 1, $letter->at);
    same(1, $queue->requeue());

    // One batch is forced and the other has a minTtl, so both of these are loaded again.
    $cache = new Cache(prefix: "$release->name:");
    $cache->setMany(['high' => 'old', 'low' => 'old'], 300);
    $loaded = [];
    $warmer = (new Warmer($cache))->register('*', function (array $keys) use (&$loaded) {
        array_push($loaded, ...$keys);
        return array_fill_keys($keys, 'new');
    });
    (new Worker($queue, $warmer))->run(new Stop(), untilEmpty: true);
    $keys = ['high', 'taken', "\xff\0", 'normal', 'bad', 'low'];
    same(array_fill_keys($keys, 'new'), $cache->getMany($keys));
    $place = array_flip($loaded);
    check($place['high'] < $place['normal'] && $place['normal'] < $place['low'], 'priorities are kept');
    foreach ($ids as $id) {
        same('done', $queue->job($id)->state);
    }
    same([2, 0], [$queue->job($ids['failed'])->totals->warmed, $queue->job($ids['failed'])->totals->failed]);

    $letters = fn($inbox) => array_column($inbox->deadLetters()->list(), 'reason', 'message');
    same(["{\"cut\xff" => 'it is not JSON'], $letters(new RedisStream($dsn, 'changes')));
    same(['{}' => 'it has no type'], $letters(new RedisPubSub($dsn, 'news', 'prices')));
}
echo "ok\n";
?>
--EXPECT--
ok
