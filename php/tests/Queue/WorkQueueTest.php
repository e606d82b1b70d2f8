<?php

declare(strict_types=1);

namespace Preheat\Tests\Queue;

use Child;
use Closure;
use Generator;
use Host;
use Preheat\Cache;
use Preheat\Metrics;
use Preheat\Queue\Batch;
use Preheat\Queue\JobProgress;
use Preheat\Queue\Priority;
use Preheat\Queue\Worker;
use Preheat\Queue\WorkQueue;
use Preheat\Stop;
use Preheat\Tests\Messaging\BrokerTestCase;
use Preheat\Tests\SharedRedis;
use Preheat\Warmer;
use Preheat\Warming\Totals;
use RedisServer;
use Relay;
use RuntimeException;
use ValueError;

final class WorkQueueTest extends BrokerTestCase
{
    public static function brokers(): array
    {
        return ['Redis' => [false], 'RabbitMQ' => [true]];
    }

    /** @dataProvider brokers */
    public function testEveryKeyIsCachedThoughTwoOfFourWorkersAreKilled(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit, takeoverAfter: 6, retries: 10);
        $job = $queue->enqueue(self::keys(200_000));
        $stuck = function (array $keys): array {
            static $batches = 0;
            if (++$batches === 3) {
                mark("{$this->name} loading");
                pause(600);
            }
            return self::load($keys);
        };
        // They die in a loader, with its keys' leases and a prefetched batch.
        $victims = [$this->work($queue, $stuck), $this->work($queue, $stuck)];
        $gated = function (array $keys): array {
            awaitMark("{$this->name} loading", 2);
            return self::load($keys);
        };
        $survivors = [$this->work($queue, $gated), $this->work($queue, $gated)];
        awaitMark("{$this->name} loading", 2);
        array_map(static fn(Child $victim): mixed => $victim->kill(), $victims);

        $job = $this->awaitEnd($queue, $job);
        array_map($this->finish(...), $survivors);
        self::assertSame(['done', 400, 200_000], [$job->state, $job->doneBatches, $job->totals->keys()]);
        foreach (array_chunk(iterator_to_array(self::keys(200_000)), 5000) as $keys) {
            self::assertTrue(self::load($keys) === $this->cache->getMany($keys), "{$keys[0]} and those after it");
        }
    }

    /** @dataProvider brokers */
    public function testHigherPrioritiesGoFirstAndKeysAreBinarySafe(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit, batchSize: 1);
        $queue->enqueue(['low'], Priority::Low);
        $queue->enqueue(["\0\xFF\n", 42]);
        $queue->enqueue(['high'], Priority::High);
        self::assertSame(['depth' => 4, 'deadLetters' => 0], $queue->status());
        self::assertStringContainsString("preheat_queue_depth{queue=\"{$this->name}\"} 4", Metrics::prometheus());
        $loaded = [];
        $this->drain($queue, static function (array $keys) use (&$loaded): array {
            $loaded[] = $keys[0];
            return self::load($keys);
        });
        self::assertSame(['high', "\0\xFF\n", '42', 'low'], $loaded);
        self::assertSame(0, $queue->status()['depth']);
    }

    /** @dataProvider brokers */
    public function testAFailingBatchIsRetriedThenListedAndRequeued(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit, batchSize: 2, retries: 2, retryDelay: 0.2);
        $job = $queue->enqueue(['a', 'b', 'bad', 'c']);
        $times = [];
        $worker = $this->work($queue, static function (array $keys) use (&$times): array {
            if ($keys[0] !== 'bad') {
                return self::load($keys);
            }
            $times[] = now();
            throw new RuntimeException(sprintf('try %d, late enough: %d', count($times), (now() - $times[0]) >= 0.39));
        });
        $job = $this->awaitEnd($queue, $job);
        $this->awaitTrouble('dead letter');
        $this->finish($worker);
        self::assertSame(['failed', 2, 2], [$job->state, $job->totals->warmed, $job->totals->failed]);
        [$letter] = $queue->deadLetters()->list();
        self::assertSame(['bad', 'c'], Batch::from($letter->message)->keys);
        self::assertStringContainsString('try 3, late enough: 1', $letter->reason);
        self::assertEqualsWithDelta(time(), $letter->at, 120);

        self::assertSame([0, 1], [$queue->requeue('0000000000000000'), $queue->requeue($job->id)]);
        self::assertSame('running', $queue->job($job->id)->state);
        $this->drain($queue, self::load(...));
        $job = $queue->job($job->id);
        self::assertSame(['done', 4, 0], [$job->state, $job->totals->warmed, $job->totals->failed]);
        self::assertCount(0, $queue->deadLetters());
    }

    /** @dataProvider brokers */
    public function testABatchThatKillsItsWorkersDoesNotTakeOthersWithIt(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit, batchSize: 1, retries: 1, takeoverAfter: $onRabbit ? 30 : 1);
        $job = $queue->enqueue(['poison', 'prefetched']);
        $loader = static fn(array $keys): array => (
            $keys === ['poison'] ? [posix_kill(getmypid(), SIGKILL)] : self::load($keys)
        );
        self::assertSame([137, 137], [$this->work($queue, $loader)->wait(), $this->work($queue, $loader)->wait()]);
        $this->work($queue, $loader);
        $job = $this->awaitEnd($queue, $job);
        $this->awaitTrouble('ran out of attempts');
        self::assertSame([1, 1, 'value of prefetched'], [
            $job->doneBatches,
            $job->deadBatches,
            $this->cache->get('prefetched'),
        ]);
    }

    /** @dataProvider brokers */
    public function testAnIdleWorkerTakesOverFromASlowOne(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit, batchSize: 1, takeoverAfter: 1, retries: 10);
        $job = $queue->enqueue(['a', 'b']);
        $slow = $this->work($queue, function (array $keys): array {
            mark("{$this->name} slow");
            awaitMark("{$this->name} over");
            return self::load($keys);
        });
        awaitMark("{$this->name} slow");
        $this->work($queue);
        self::assertSame('done', $this->awaitEnd($queue, $job)->state);
        self::assertCount(2, $this->cache->getMany(['a', 'b']));
        mark("{$this->name} over");
        self::assertSame(0, $this->finish($slow)->keys());
        self::assertSame(2, $queue->job($job->id)->totals->keys());
    }

    /** @dataProvider brokers */
    public function testAStoppedWorkerFinishesItsBatchAndHandsBackTheRest(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit, batchSize: 1, prefetch: 3, takeoverAfter: 600);
        $job = $queue->enqueue(['a', 'b', 'c']);
        $stop = new Stop();
        $stopping = static function (array $keys) use ($stop): array {
            $stop->request();
            return self::load($keys);
        };
        self::assertSame(1, $this->worker($queue, $stopping)->run($stop)->warmed);
        $this->work($queue);
        self::assertSame(3, $this->awaitEnd($queue, $job)->totals->warmed);
    }

    /** @dataProvider brokers */
    public function testAMessageThatIsNoBatchIsSetAside(bool $onRabbit): void
    {
        $queue = $this->queue($onRabbit);
        $queue->newBroker()->publish(['hello', "PHQ\x09"], Priority::High);
        $queue->enqueue(['a']);
        self::assertSame(1, $this->drain($queue, self::load(...))->warmed);
        self::assertSame(
            ['the message is not a batch of keys', "the batch's version is 9, and this release reads 1"],
            array_column($queue->deadLetters()->list(), 'reason'),
        );
        self::assertSame(0, $queue->requeue());
    }

    public function testWorkersOnTwoHostsShareOneRateLimitAndAThirdSeesTheProgress(): void
    {
        [$dsn, $name, $autoload] = [SharedRedis::dsn(), $this->name, __DIR__ . '/../../vendor/autoload.php'];
        $queue = $this->queue(false, batchSize: 10);
        $job = $queue->enqueue(self::keys(300));
        $work = static function () use ($dsn, $name, $autoload): array {
            require $autoload;
            $warmer = (new Warmer(new Cache($dsn, "{$name}:")))->register('*', array_flip(...));
            $worker = new Worker(new WorkQueue($dsn, $name, keysPerSecond: 200), $warmer);
            barrier($name, 2);
            return [now(), $worker->run(new Stop(), untilEmpty: true)->warmed, now()];
        };
        $runs = results([(new Host())->spawn($work), (new Host())->spawn($work)]);
        self::assertGreaterThan(1.4, max(array_column($runs, 2)) - min(array_column($runs, 0)));
        self::assertSame([300, 300], [array_sum(array_column($runs, 1)), $queue->job($job->id)->totals->warmed]);
        self::assertSame([$job->id], array_column($queue->jobs(), 'id'));
    }

    public function testForceAndMinTtlTravelWithTheBatch(): void
    {
        $queue = $this->queue(false);
        $this->cache->setMany(['kept' => 0, 'forced' => 0, 'short' => 0], 100);
        $queue->enqueue(['kept']);
        $queue->enqueue(['forced'], force: true);
        $queue->enqueue(['short'], minTtl: INF);
        $this->drain($queue, self::load(...));
        self::assertSame(
            ['kept' => 0] + self::load(['forced', 'short']),
            $this->cache->getMany(['kept', 'forced', 'short']),
        );
    }

    public function testAWorkerOutlivesARestartOfRedis(): void
    {
        $redis = RedisServer::start();
        $queue = new WorkQueue($redis->dsn(), $this->name);
        $this->work($queue);
        $this->awaitEnd($queue, $queue->enqueue(['a']));
        $redis->stop();
        $this->awaitTrouble('trying again');
        $redis->restart();
        $this->awaitTrouble('connected again');
        self::assertSame(1, $this->awaitEnd($queue, $queue->enqueue(['b']))->totals->warmed);
    }

    public function testAWorkerReconnectsToRabbitMq(): void
    {
        [$queue, $relay] = [$this->queue(true), new Relay($this->rabbit()->port)];
        $this->work(new WorkQueue(SharedRedis::dsn(), $this->name, $this->rabbit()->url($relay->port)));
        $this->awaitEnd($queue, $queue->enqueue(['a']));
        $relay->cut();
        $job = $queue->enqueue(['b']);
        $this->awaitTrouble('RabbitMQ at');
        $relay->restore();
        self::assertSame(1, $this->awaitEnd($queue, $job)->totals->warmed);
    }

    public function testBadInputIsRefusedAndLeavesNoJobUnfinished(): void
    {
        $queue = $this->queue(false);
        throws(ValueError::class, fn(): object => $this->queue(false, batchSize: 0), 'batchSize must be from 1');
        throws(ValueError::class, fn(): object => $this->queue(false, takeoverAfter: NAN), 'takeoverAfter');
        throws(ValueError::class, static fn(): object => $queue->enqueue(['a', '']), 'cannot be empty');
        self::assertSame(['done', 'done'], [$queue->enqueue([])->state, $queue->jobs()[1]->state]);
        self::assertNull($queue->job('no such job'));
    }

    private function queue(bool $onRabbit, mixed ...$options): WorkQueue
    {
        return new WorkQueue(SharedRedis::dsn(), $this->name, $onRabbit ? $this->rabbit()->url() : null, ...$options);
    }

    private function worker(WorkQueue $queue, Closure $loader): Worker
    {
        return new Worker($queue, (new Warmer($this->cache, retries: 0))->register('*', $loader));
    }

    private function work(WorkQueue $queue, ?Closure $loader = null): Child
    {
        return $this->start($this->worker($queue, $loader ?? self::load(...))->run(...));
    }

    private function drain(WorkQueue $queue, Closure $loader): Totals
    {
        return $this->worker($queue, $loader)->run(new Stop(), strlen(...), untilEmpty: true);
    }

    private function awaitEnd(WorkQueue $queue, JobProgress $job): JobProgress
    {
        eventually(static fn(): bool => $queue->job($job->id)->isFinished(), 'the job to end', 120);
        return $queue->job($job->id);
    }

    private static function keys(int $count): Generator
    {
        for ($id = 1; $id <= $count; $id++) {
            yield "product_{$id}";
        }
    }

    private static function load(array $keys): array
    {
        return array_combine($keys, array_map(static fn(string $key): string => "value of {$key}", $keys));
    }
}
