<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Preheat\Config;
use Preheat\Stop;
use Throwable;

/** The crontab job that runs the schedules that are due, such as the one of the hot keys. */
final class ScheduleJob
{
    public function __construct(
        private readonly Config $config,
        private readonly Log $log,
    ) {}

    /** A worker that exits stops after its batch, and the next firing on any host resumes from there. */
    public function run(): void
    {
        $stop = new Stop();
        $timer = EventLoop::stopOnExit($stop);
        foreach ($this->config->schedules() as $schedule) {
            try {
                $run = $stop->isRequested() ? null : $schedule->runIfDue($stop);
                if ($run !== null && $run->hasRun()) {
                    $this->log->warmed("schedule {$schedule->name}", $run->totals);
                }
            } catch (Throwable $error) {
                $this->log->failed("schedule {$schedule->name}", $error);
            }
        }
        $timer->clearAll();
    }
}
