<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Preheat\Stop;
use Throwable;
use ValueError;

/** Runs schedules as they fall due, one after another. Any number of hosts may run one. */
final class Scheduler
{
    /** @param list<Schedule> $schedules */
    public function __construct(
        private readonly array $schedules,
    ) {
        if ($schedules === []) {
            throw new ValueError('A scheduler needs a schedule');
        }
    }

    /**
     * Returns once it is stopped.
     *
     * @param callable(ScheduledRun): mixed $onRun Gets each run that this process made.
     * @param callable(Throwable, Schedule): mixed $onError That schedule is tried again after its $takeoverAfter or $interval.
     */
    public function run(Stop $stop, callable $onRun, callable $onError): void
    {
        $checkAt = array_fill_keys(array_keys($this->schedules), 0.0);
        while ($stop->sleep(min($checkAt) - (hrtime(true) / 1e9))) {
            $index = (int) array_search(min($checkAt), $checkAt, strict: true);
            $schedule = $this->schedules[$index];
            try {
                $run = $schedule->runIfDue($stop, early: 0);
                $pause = $schedule->pause();
            } catch (Throwable $error) {
                $onError($error, $schedule);
                [$run, $pause] = [null, min($schedule->takeoverAfter, $schedule->interval)];
            }
            if ($run !== null && $run->hasRun()) {
                $onRun($run);
            }
            $checkAt[$index] = (hrtime(true) / 1e9) + $pause;
        }
    }
}
