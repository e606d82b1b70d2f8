<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Hyperf\Coordinator\Timer;
use Preheat\Config;
use Preheat\ConnectionException;
use Preheat\Stop;
use Preheat\Warming\Schedule;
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
        $this->runDue(onlyAfterLoss: false);
    }

    /** @internal From now until this worker exits, a loss starts a run without waiting for the next firing. */
    public function watch(): void
    {
        (new Timer())->tick(Schedule::POLL_INTERVAL, function (bool $isExiting): void {
            $isExiting || $this->runDue(onlyAfterLoss: true);
        });
    }

    private function runDue(bool $onlyAfterLoss): void
    {
        $stop = new Stop();
        $timer = EventLoop::stopOnExit($stop);
        foreach ($this->config->schedules() as $schedule) {
            try {
                $isWanted = !$stop->isRequested() && (!$onlyAfterLoss || $schedule->needsRecovery());
                $run = $isWanted ? $schedule->runIfDue($stop) : null;
                if ($run !== null && $run->hasRun()) {
                    $this->log->warmed("schedule {$schedule->name}", $run->totals);
                }
            } catch (Throwable $error) {
                // An outage would be logged at every poll. The firings report it.
                if (!$onlyAfterLoss || !$error instanceof ConnectionException) {
                    $this->log->failed("schedule {$schedule->name}", $error);
                }
            }
        }
        $timer->clearAll();
    }
}
