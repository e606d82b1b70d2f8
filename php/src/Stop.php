<?php

declare(strict_types=1);

namespace Preheat;

/** Asks long work to end at its next safe point. */
final class Stop
{
    private const POLL_INTERVAL = 0.1;

    private bool $isRequested = false;

    public function request(): void
    {
        $this->isRequested = true;
    }

    public function isRequested(): bool
    {
        return $this->isRequested;
    }

    /** For a progress callback, which ends the work that called it by throwing. */
    public function throwIfRequested(): void
    {
        if ($this->isRequested) {
            throw new StoppedException('stopped on request');
        }
    }

    /** Sleeps, and returns false as soon as a stop is requested. */
    public function sleep(float $seconds): bool
    {
        $end = (hrtime(true) / 1e9) + $seconds;
        while (!$this->isRequested && ($left = $end - (hrtime(true) / 1e9)) > 0) {
            usleep(max(1, (int) (min($left, self::POLL_INTERVAL) * 1e6)));
        }
        return !$this->isRequested;
    }

    /**
     * Runs $work, during which SIGTERM or SIGINT requests the stop, and a second one ends the process.
     * Without the pcntl extension the first does.
     *
     * @template T
     * @param callable(): T $work
     * @return T
     */
    public function onSignals(callable $work): mixed
    {
        if (!function_exists('pcntl_signal')) {
            return $work();
        }
        $wasAsync = pcntl_async_signals(true);
        $previous = [];
        foreach ([SIGTERM, SIGINT] as $signal) {
            /** @var callable|int $earlier */
            $earlier = pcntl_signal_get_handler($signal);
            $previous[$signal] = $earlier;
            $handler = function (int $signal): void {
                $this->request();
                pcntl_signal($signal, SIG_DFL);
            };
            // Not restarted, so that a read of an idle pipe ends too.
            pcntl_signal($signal, $handler, restart_syscalls: false);
        }
        try {
            return $work();
        } finally {
            foreach ($previous as $signal => $handler) {
                pcntl_signal($signal, $handler);
            }
            pcntl_async_signals($wasAsync);
        }
    }
}
