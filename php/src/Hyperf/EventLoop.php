<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Closure;
use Hyperf\Coordinator\Constants;
use Hyperf\Coordinator\CoordinatorManager;
use Hyperf\Coordinator\Timer;
use Preheat\Stop;
use Swoole\Timer as SwooleTimer;

/** @internal Ends a process's event loop, or notices that it is ending. */
final class EventLoop
{
    private const EXIT_POLL_INTERVAL = 0.25;

    /** Without this, the heartbeats of connection pools would keep it running. */
    public static function end(): void
    {
        SwooleTimer::clearAll();
        CoordinatorManager::until(Constants::WORKER_EXIT)->resume();
    }

    /**
     * Requests the stop when the worker exits or $isRunning returns false. The caller clears the timer.
     *
     * @param ?Closure(): bool $isRunning
     */
    public static function stopOnExit(Stop $stop, ?Closure $isRunning = null): Timer
    {
        $timer = new Timer();
        $timer->tick(self::EXIT_POLL_INTERVAL, static function (bool $isExiting) use ($stop, $isRunning): void {
            if ($isExiting || $isRunning !== null && !$isRunning()) {
                $stop->request();
            }
        });
        return $timer;
    }
}
