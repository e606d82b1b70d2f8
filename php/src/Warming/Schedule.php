<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Closure;
use Preheat\Cache;
use Preheat\Lock;
use Preheat\Metrics;
use Preheat\Stop;
use Preheat\StoppedException;
use Preheat\Warmer;
use Preheat\WarmReport;
use SensitiveParameter;
use SensitiveParameterValue;
use ValueError;

/** Warms a source's keys every so often, in one process of the fleet at a time. */
final class Schedule
{
    private const PREFIX = 'preheat-schedule:1:';
    /** The lock expires after this share of $takeoverAfter, which leaves a standby the time to notice. */
    private const LOCK_SHARE = 0.8;
    private const POLLS_PER_TAKEOVER = 10;
    /** A timer with the schedule's own period fires a little early as often as late. */
    private const MOST_EARLY = 30;

    /** Has `next:NAME` until the next run is due, by Redis's clock, and `place:NAME`, a KeyCursor, during a run. */
    private readonly Cache $state;
    private readonly SensitiveParameterValue $dsn;
    private readonly Closure $keys;
    private readonly float $margin;

    /**
     * Does not connect.
     *
     * @param ?string $dsn Where the fleet agrees on who runs it. Null: among processes that share memory.
     * @param callable(): iterable<string|int> $keys
     * @param float $interval Seconds from the start of one run to the start of the next.
     * @param float $takeoverAfter A run whose process has died is taken over within this time.
     * @param ?float $margin Keys with under $interval + $margin left are reloaded.
     *        By default $takeoverAfter + $interval / 10.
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
        $this->state = new Cache($dsn, self::PREFIX, ttl: max(86_400, 2 * $interval), local: $dsn === null);
        $this->dsn = new SensitiveParameterValue($dsn);
        $this->keys = $keys(...);
    }

    /** Seconds until the next run. Zero if one is due or unfinished, or Redis cannot say. */
    public function dueIn(): float
    {
        return $this->state->has("place:{$this->name}") ? 0 : $this->state->ttl("next:{$this->name}") ?? 0;
    }

    /** How long a scheduler may sleep before it should check again. */
    public function pause(): float
    {
        return min($this->dueIn() ?: INF, $this->takeoverAfter / self::POLLS_PER_TAKEOVER);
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
        $lock = new Lock($this->dsn->getValue(), self::PREFIX . $this->name, $ttl, autoRenew: true);
        if (!$lock->acquire()) {
            return new ScheduledRun($this->name, RunStatus::Busy);
        }
        try {
            // A run may have ended since the first check.
            return $this->dueIn() > $early
                ? new ScheduledRun($this->name, RunStatus::NotDue)
                : $this->runLocked($lock, $stop ?? new Stop(), $progress);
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

    private function runLocked(Lock $lock, Stop $stop, ?callable $progress): ScheduledRun
    {
        Metrics::gauge('schedule_interval_seconds', $this->interval, ['schedule' => $this->name]);
        $saved = $this->state->get("place:{$this->name}");
        if ($saved === null) {
            $this->state->set("place:{$this->name}", '');
            $this->state->set("next:{$this->name}", 1, $this->interval);
        }
        $cursor = new KeyCursor();
        $totals = $before = new Totals();
        $afterBatch = static function (WarmReport $report) use ($lock, $stop, $progress, &$totals, &$before): void {
            $totals = $before->plus($report);
            $progress === null || $progress($totals);
            self::throwIfInterrupted($lock, $stop);
        };
        try {
            foreach ($cursor->chunks($this->keys, $saved ?? '', $this->checkpoint) as $chunk) {
                self::throwIfInterrupted($lock, $stop);
                $report = $this->warmer->warm($chunk, minTtl: $this->interval + $this->margin, progress: $afterBatch);
                $totals = $before = $before->plus($report);
                $this->state->set("place:{$this->name}", (string) $cursor);
            }
            $this->state->delete("place:{$this->name}");
            $status = RunStatus::Finished;
            if ($totals->failed === 0) {
                Metrics::gauge('schedule_last_success_timestamp_seconds', time(), ['schedule' => $this->name]);
            }
        } catch (StoppedException) {
            $status = RunStatus::Interrupted;
        }
        return new ScheduledRun($this->name, $status, $totals, $cursor->resumedAt);
    }

    private static function throwIfInterrupted(Lock $lock, Stop $stop): void
    {
        $stop->throwIfRequested();
        if (!$lock->isHeld()) {
            throw new StoppedException('the lock has passed to another process');
        }
    }
}
