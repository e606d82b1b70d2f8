<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Closure;
use Preheat\Lock;
use Preheat\Metrics;
use Preheat\Stop;
use Preheat\StoppedException;
use Preheat\Warmer;
use Preheat\WarmReport;
use SensitiveParameter;
use SensitiveParameterValue;
use ValueError;

/**
 * Warms a source's keys every so often, in one process of the fleet at a time.
 *
 * Keys that fail wait for the next run, and a run in which all that it loads fail is Interrupted. A run resumes at its
 * saved position unless the source's earlier keys have changed, or Redis has evicted it. While Redis is too full to
 * store the state, one Interrupted run is made in each interval, and another as soon as there is room.
 */
final class Schedule
{
    /** @internal The longest that a scheduler goes without looking for a loss, in seconds. */
    public const POLL_INTERVAL = 0.5;
    /** The lock expires after this share of $takeoverAfter, which leaves a standby the time to notice. */
    private const LOCK_SHARE = 0.8;
    private const POLLS_PER_TAKEOVER = 10;
    /** A timer with the schedule's own period fires a little early as often as late. */
    private const MOST_EARLY = 30;

    private readonly ScheduleState $state;
    private readonly SensitiveParameterValue $dsn;
    private readonly Closure $keys;
    private readonly float $margin;

    /**
     * Does not connect.
     *
     * @param ?string $dsn Where the fleet agrees on who runs it. Null: among processes that share memory.
     * @param callable(): iterable<string|int> $keys
     * @param float $interval Seconds from the start of one run to the start of the next.
     * @param float $takeoverAfter A run whose process has died is taken over within this time. Keep it well above the
     *        cache's lockTtl. A run that was frozen for that long stops after its batch.
     * @param ?float $margin Keys with under $interval + $margin left are reloaded.
     *        By default $takeoverAfter + $interval / 10. Raise it if runs vary much in length.
     * @param int $checkpoint The position is saved after this many keys. Loaders' priorities apply within them.
     */
    public function __construct(
        #[SensitiveParameter]
        ?string $dsn,
        public readonly string $name,
        private readonly Warmer $warmer,
        callable $keys,
        public readonly float $interval = 300,
        public readonly float $takeoverAfter = 30,
        ?float $margin = null,
        private readonly int $checkpoint = 5000,
    ) {
        $this->margin = $margin ?? ($takeoverAfter + ($interval / 10));
        if (!($interval > 0 && $takeoverAfter > 0 && is_finite($interval + $takeoverAfter))) {
            throw new ValueError('A schedule needs a finite $interval and $takeoverAfter over 0');
        }
        if (!($checkpoint > 0 && $this->margin >= 0)) {
            throw new ValueError('A schedule needs a $checkpoint over 0 and a $margin of 0 or more');
        }
        $this->dsn = new SensitiveParameterValue($dsn);
        $this->keys = $keys(...);
        $this->state = new ScheduleState($dsn, $name, $interval, $warmer, $this->keys);
    }

    /** Seconds until the next run. Zero if one is due or unfinished, data has been lost, or Redis cannot say. */
    public function dueIn(): float
    {
        return $this->state->poll()[0];
    }

    /** @internal Whether a run is due now because of a loss, and not just by the clock. */
    public function needsRecovery(): bool
    {
        [$dueIn, $isLoss] = $this->state->poll();
        return $isLoss && $dueIn <= 0;
    }

    /** How long a scheduler may sleep before it should check again. */
    public function pause(): float
    {
        return min(
            $this->state->timeLeft() ?: INF,
            $this->takeoverAfter / self::POLLS_PER_TAKEOVER,
            self::POLL_INTERVAL,
        );
    }

    /**
     * Runs if a run is unfinished or due, and no other process is running it.
     *
     * @param ?callable(Totals): mixed $progress Gets the totals so far after each batch.
     * @param ?float $early How far ahead counts as due. By default a tenth of the period, and at most 30 seconds.
     * @throws \Preheat\ConnectionException and whatever the source throws
     */
    public function runIfDue(?Stop $stop = null, ?callable $progress = null, ?float $early = null): ScheduledRun
    {
        $early ??= min($this->interval / 10, self::MOST_EARLY);
        if ($this->dueIn() > $early) {
            return new ScheduledRun($this->name, RunStatus::NotDue);
        }
        $ttl = $this->takeoverAfter * self::LOCK_SHARE;
        $lock = new Lock($this->dsn->getValue(), ScheduleState::PREFIX . $this->name, $ttl, autoRenew: true);
        if (!$lock->acquire()) {
            return new ScheduledRun($this->name, RunStatus::Busy);
        }
        try {
            // A run may have ended since the first check.
            [$dueIn, $isLoss] = $this->state->poll();
            $begun = $dueIn > $early ? null : $this->state->begin($isLoss, $early);
            return $begun === null
                ? new ScheduledRun($this->name, RunStatus::NotDue)
                : $this->runLocked($lock, $stop ?? new Stop(), $progress, $begun[0], $begun[1]);
        } finally {
            $lock->release();
        }
    }

    /** Runs now, due or not, unless another process is running it. */
    public function run(?Stop $stop = null, ?callable $progress = null): ScheduledRun
    {
        return $this->runIfDue($stop, $progress, INF);
    }

    /** What a whole run would do now. It loads and stores nothing. */
    public function dryRun(): WarmReport
    {
        return $this->warmer->warm(($this->keys)(), minTtl: $this->interval + $this->margin, dryRun: true);
    }

    private function runLocked(Lock $lock, Stop $stop, ?callable $progress, RunRecord $run, string $place): ScheduledRun
    {
        Metrics::gauge('schedule_interval_seconds', $this->interval, ['schedule' => $this->name]);
        $runName = "{$this->name} " . gmdate('Y-m-d H:i:s');
        $cursor = new KeyCursor();
        $totals = $before = new Totals();
        $afterBatch = function (WarmReport $report) use ($lock, $stop, $progress, $run, &$totals, &$before): void {
            $totals = $before->plus($report);
            $progress === null || $progress($totals);
            self::throwIfInterrupted($lock, $stop);
            $run->isLookDue($totals->keys()) && $this->throwIfEntriesAreLost($run);
        };
        try {
            foreach ($cursor->chunks($this->keys, $place, $this->checkpoint) as $chunk) {
                self::throwIfInterrupted($lock, $stop);
                $run->sampleOnce($chunk);
                $report = $this->warmer->warm(
                    $chunk,
                    minTtl: $this->interval + $this->margin,
                    progress: $afterBatch,
                    run: $runName,
                );
                $totals = $before = $before->plus($report);
                $this->throwIfEntriesAreLost($run);
                $this->state->save($run, (string) $cursor);
            }
        } catch (StoppedException) {
            return new ScheduledRun($this->name, RunStatus::Interrupted, $totals, $cursor->resumedAt);
        }
        return $this->finish($run, $totals, $cursor->resumedAt);
    }

    private function finish(RunRecord $run, Totals $totals, int $resumedAt): ScheduledRun
    {
        [$run->isOver, $run->keys] = [true, $resumedAt + $totals->keys()];
        if (!$this->state->save($run)) {
            $error = "the schedule's state could not be stored: Redis is full or unreachable";
            $totals = (new Totals(errors: [$error]))->plus($totals);
            return new ScheduledRun($this->name, RunStatus::Interrupted, $totals, $resumedAt);
        }
        if ($run->keys === 0 && $run->recoveries > 0 && $run->expected > 0) {
            $error = "the source gave no keys, and {$run->expected} before Redis lost its data";
            return new ScheduledRun($this->name, RunStatus::Interrupted, new Totals(errors: [$error]));
        }
        if ($totals->failed === 0) {
            Metrics::gauge('schedule_last_success_timestamp_seconds', time(), ['schedule' => $this->name]);
        }
        $hasFailed = $totals->failed > 0 && ($totals->warmed + $totals->absent) === 0;
        return new ScheduledRun(
            $this->name,
            $hasFailed ? RunStatus::Interrupted : RunStatus::Finished,
            $totals,
            $resumedAt,
        );
    }

    /** The next run then starts from the first key. */
    private function throwIfEntriesAreLost(RunRecord $run): void
    {
        if ($run->hasLostEntries($this->warmer)) {
            $this->state->save($run);
            throw new StoppedException('the cache has lost what was warmed');
        }
    }

    private static function throwIfInterrupted(Lock $lock, Stop $stop): void
    {
        $stop->throwIfRequested();
        if (!$lock->isHeld()) {
            throw new StoppedException('the lock has passed to another process');
        }
    }
}
