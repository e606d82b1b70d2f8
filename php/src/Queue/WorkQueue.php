<?php

declare(strict_types=1);

namespace Preheat\Queue;

use Generator;
use Preheat\Internal\BatchFormat;
use Preheat\Internal\JobLedger;
use Preheat\Messaging\DeadLetter;
use Preheat\Messaging\DeadLetters;
use Preheat\Metrics;
use Preheat\PreheatException;
use Preheat\Stop;
use SensitiveParameterValue;
use ValueError;

/**
 * Keys to warm, in batches, for Workers on any host. It never connects before it has to.
 *
 * All the queue's decisions are in this folder. This class splits keys into a job's batches and requeues dead ones,
 * Worker decides on attempts, retries and dead letters, and JobProgress derives a job's state. A Broker only carries
 * messages. The extension's BatchFormat and JobLedger only encode a batch and store a job's counts atomically.
 */
final class WorkQueue
{
    private const MAX_BATCH_SIZE = 10_000;
    private const MAX_PREFETCH = 1000;
    private const LONGEST_DELAY = 86_400;
    private const BATCHES_PER_SEND = 16;
    private const GAUGE_TTL = 300;
    private const POLL_INTERVAL = 0.1;
    /** Well over the time between requeue()'s reviving a batch and its sending it. */
    private const LOSS_CHECK_INTERVAL = 2;

    /** @internal */
    public readonly JobLedger $ledger;
    /** @internal */
    public readonly ?Throttle $pace;
    private readonly SensitiveParameterValue $addresses;

    /**
     * @param string $dsn The Redis that holds the jobs' progress and the rate limit, and by default the batches.
     * @param ?string $rabbitMq A percent-encoded amqp:// or amqps:// address, to carry the batches instead. The latter
     *     trusts PHP's certificate authorities.
     * @param positive-int $batchSize The keys in a batch, at most 10,000.
     * @param int $prefetch The batches that a worker holds at once, at most 1,000. One that it never began loses no attempt.
     * @param int $retries How often a batch is tried again after it failed or was taken over.
     * @param float $retryDelay Until a failed batch comes back. On Redis, at most $takeoverAfter.
     * @param float $takeoverAfter A batch that a worker has held this long goes to another. RabbitMQ gets heartbeats
     *     only between batches, and drops a worker after up to one and a half times this, and no sooner than 2 seconds.
     * @param ?float $keysPerSecond For all workers together. It counts every key of a batch, fresh or not.
     */
    // @mago-expect lint:excessive-parameter-list
    public function __construct(
        #[\SensitiveParameter]
        string $dsn,
        public readonly string $name = 'default',
        #[\SensitiveParameter]
        ?string $rabbitMq = null,
        public readonly int $batchSize = 500,
        public readonly int $prefetch = 2,
        public readonly int $retries = 3,
        public readonly float $retryDelay = 5,
        public readonly float $takeoverAfter = 30,
        ?float $keysPerSecond = null,
    ) {
        self::checkRange('batchSize', $batchSize, 1, self::MAX_BATCH_SIZE);
        self::checkRange('prefetch', $prefetch, 1, self::MAX_PREFETCH);
        self::checkRange('retries', $retries, 0, 1000);
        self::checkRange('retryDelay', $retryDelay, 0, self::LONGEST_DELAY);
        self::checkRange('takeoverAfter', $takeoverAfter, 0.001, self::LONGEST_DELAY);
        self::checkRange('keysPerSecond', $keysPerSecond ?? 1, 0.001, 1_000_000_000);
        $this->ledger = new JobLedger($dsn, $name);
        $this->pace = $keysPerSecond === null ? null : new Throttle($dsn, $name, $keysPerSecond);
        $this->addresses = new SensitiveParameterValue([$dsn, $rabbitMq]);
        // Checks the address and the name now.
        $this->newBroker();
    }

    /**
     * Makes a job of the keys. If reading them throws, the job is the batches that were sent by then.
     *
     * @param iterable<string|int> $keys Read as they are sent, so it may be a generator.
     * @param ?callable(int): mixed $progress Gets the number of keys sent so far.
     */
    public function enqueue(
        iterable $keys,
        Priority $priority = Priority::Normal,
        bool $force = false,
        float $minTtl = 0,
        ?callable $progress = null,
    ): JobProgress {
        self::checkRange('minTtl', $minTtl, 0, INF);
        [$job, $sentKeys, $sentBatches] = [bin2hex(random_bytes(8)), 0, 0];
        $broker = $this->newBroker();
        try {
            foreach (self::chunks($keys, self::BATCHES_PER_SEND * $this->batchSize) as $chunk) {
                $messages = [];
                foreach (array_chunk($chunk, $this->batchSize) as $index => $batch) {
                    $messages[] = BatchFormat::encode($job, $sentBatches + $index, $batch, $force, $minTtl);
                }
                [$keyCount, $batchCount] = [$sentKeys + count($chunk), $sentBatches + count($messages)];
                $this->ledger->extend($job, $keyCount, $batchCount, isSealed: false, isNew: $sentBatches === 0);
                $broker->publish($messages, $priority);
                [$sentKeys, $sentBatches] = [$keyCount, $batchCount];
                $progress === null || $progress($sentKeys);
            }
        } finally {
            $broker->close();
            $this->ledger->extend($job, $sentKeys, $sentBatches, isSealed: true, isNew: $sentBatches === 0);
        }
        return $this->existingJob($job);
    }

    /** Null if there is no such job. A job expires a week after its last change. */
    public function job(string $id): ?JobProgress
    {
        $record = $this->ledger->standing($id);
        return $record === null ? null : new JobProgress($id, $record);
    }

    /** @return list<JobProgress> those that changed last, the latest first */
    public function jobs(int $limit = 20): array
    {
        return array_values(array_filter(array_map($this->job(...), $this->ledger->recent($limit))));
    }

    /**
     * Waits until the job is finished or a stop is requested.
     *
     * @param ?callable(JobProgress): mixed $progress
     * @throws PreheatException if Redis has lost the job's record or its batches
     */
    public function await(string $id, Stop $stop = new Stop(), ?callable $progress = null): JobProgress
    {
        [$earlier, $checkAt] = [null, 0.0];
        do {
            $job = $this->existingJob($id);
            if (hrtime(true) >= $checkAt) {
                $earlier === null || $this->throwIfBatchesAreLost($earlier);
                [$earlier, $checkAt] = [$job, hrtime(true) + (self::LOSS_CHECK_INTERVAL * 1e9)];
            }
            $progress === null || $progress($job);
        } while (!$job->isFinished() && $stop->sleep(self::POLL_INTERVAL));
        return $job;
    }

    /**
     * Also sets this host's gauges of the queue. Each worker calls it every 15 seconds.
     *
     * @return array{depth: int, deadLetters: int} in batches
     */
    public function status(): array
    {
        $broker = $this->newBroker();
        $depth = $broker->depth();
        $broker->close();
        $status = ['depth' => $depth, 'deadLetters' => count($broker->deadLetters())];
        Metrics::gauge('queue_depth', $status['depth'], ['queue' => $this->name], self::GAUGE_TTL);
        Metrics::gauge('queue_dead_letters', $status['deadLetters'], ['queue' => $this->name], self::GAUGE_TTL);
        return $status;
    }

    /** The batches that ran out of attempts. Batch::tryFrom() reads a letter's message. */
    public function deadLetters(): DeadLetters
    {
        return $this->newBroker()->deadLetters();
    }

    /** Gives dead batches, of one job or of all, their attempts again, and returns how many. */
    public function requeue(?string $job = null, Priority $priority = Priority::Normal): int
    {
        $broker = $this->newBroker();
        $requeue = function (DeadLetter $letter) use ($job, $priority, $broker): bool {
            $batch = Batch::tryFrom($letter->message);
            if ($batch === null || ($job ?? $batch->job) !== $batch->job) {
                return false;
            }
            $this->ledger->revive($batch->job, $batch->number);
            $broker->publish([$letter->message], $priority);
            return true;
        };
        try {
            return $broker->deadLetters()->sift($requeue);
        } finally {
            $broker->close();
        }
    }

    /**
     * Each call and each worker has its own, so that forks and coroutines never share a RabbitMQ connection.
     *
     * @internal
     */
    public function newBroker(): Broker
    {
        /** @var array{string, ?string} $addresses */
        $addresses = $this->addresses->getValue();
        [$dsn, $rabbitMq] = $addresses;
        return $rabbitMq === null
            ? new StreamBroker($dsn, $this->name, $this->takeoverAfter)
            : new RabbitBroker($rabbitMq, "preheat.1.{$this->name}", $this->prefetch, $this->takeoverAfter);
    }

    /** They are if the queue is empty, and the job is still as it was. RabbitMQ does not evict. */
    private function throwIfBatchesAreLost(JobProgress $earlier): void
    {
        $broker = $this->newBroker();
        if ($earlier->state !== 'running' || !$broker instanceof StreamBroker || $broker->depth() > 0) {
            return;
        }
        // Read after the depth, as a worker counts a batch before it takes it off the queue.
        $job = $this->existingJob($earlier->id);
        if ($job->state === 'running' && $job->totals->seconds === $earlier->totals->seconds) {
            $lost = $job->batches - $job->doneBatches - $job->deadBatches;
            throw new PreheatException("Redis has lost {$lost} of the {$job->batches} batches of the job {$job->id}");
        }
    }

    private function existingJob(string $id): JobProgress
    {
        return $this->job($id) ?? throw new PreheatException("Redis has no record of the job {$id}");
    }

    private static function chunks(iterable $items, int $size): Generator
    {
        $chunk = [];
        foreach ($items as $item) {
            if (array_push($chunk, $item) === $size) {
                yield $chunk;
                $chunk = [];
            }
        }
        if ($chunk !== []) {
            yield $chunk;
        }
    }

    private static function checkRange(string $option, int|float $value, float $min, float $max): void
    {
        if (!($value >= $min && $value <= $max)) {
            throw new ValueError("{$option} must be from {$min} to {$max}, not " . var_export($value, true));
        }
    }
}
