--TEST--
The classes in Preheat\Internal work under their released names
--FILE--
<?php
use Preheat\{BatchFormat, ConsumerGroup, DeadLetterStream, JobLedger, Subscription};

$dsn = RedisServer::start()->dsn();
$job = '00000000000000ab';

$message = BatchFormat::encode(job: $job, number: 3, keys: ['a', 7], force: true, minTtl: INF);
same(['job' => $job, 'number' => 3, 'keys' => ['a', '7'], 'force' => true, 'minTtl' => INF], BatchFormat::decode($message));
throws(ValueError::class, fn() => BatchFormat::encode('ab', 0, [], false, 0), '#1 ($job) must be 16 hexadecimal digits');
throws(ValueError::class, fn() => BatchFormat::encode($job, 1 << 32, [], false, 0), '#2 ($number) must fit in 32 bits');

$group = ConsumerGroup::ofQueue(dsn: $dsn, name: 'queue', takeoverAfter: 600);
check($group instanceof ConsumerGroup, 'a factory returns the class that the released name stands for');
$group->add(position: 1, messages: [$message]);
$taken = $group->take(limit: 5, wait: 0);
same([['message', $message]], array_values($taken));
same(array_keys($taken), $group->keep(receipts: array_keys($taken)));
$group->handBack(receipts: array_keys($taken), delay: 0);
same([], $group->keep(array_keys($taken)));
$group->acknowledge(receipts: array_keys($taken));
same(0, $group->length());

$ledger = new JobLedger(dsn: $dsn, queue: 'queue');
$ledger->extend(job: $job, keys: 15, batches: 1, isSealed: true);
same(1, $ledger->begin(job: $job, number: 0));
same(true, $ledger->settle($job, 0, isDead: true, warmed: 1, absent: 2, skipped: 3, unmatched: 4, failed: 5));
same([15, 1, 1, 0, 1, 1, 2, 3, 4, 5], array_values(array_slice($ledger->standing(job: $job), 2)));
same(-1, $ledger->begin($job, 0));
$ledger->revive(job: $job, number: 0);
same([1, [$job], null], [$ledger->begin($job, 0), $ledger->recent(limit: 5), $ledger->standing('no job')]);

$letters = new DeadLetterStream(dsn: $dsn, name: 'letters', capacity: 1);
$letters->add('first', 'dropped');
$letters->add(message: 'second', reason: 'kept');
$read = $letters->read(after: null, limit: 5);
same(['second' => 'kept'], array_column($read, 'reason', 'message'));
$letters->remove(id: array_key_first($read));
same(0, $letters->count());

same([], (new Subscription(dsn: $dsn, channels: ['news']))->receive(limit: 1, wait: 0));
throws(ValueError::class, fn() => new Subscription($dsn, []), 'at least one channel');
echo "ok\n";
?>
--EXPECT--
ok
