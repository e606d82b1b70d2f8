<?php

declare(strict_types=1);

namespace Preheat\Telemetry;

use Closure;
use Preheat\WarmReport;
use Psr\Log\LoggerInterface;
use Psr\Log\LogLevel;
use Throwable;

/** A hook that writes one PSR-3 record at the end of each load, wait and warm run. */
final class Log
{
    /**
     * @param float $slow A load or a wait of this many seconds is a warning, and a quicker one is debug.
     * @param bool $withKeys False where keys hold personal data.
     */
    public function __construct(
        private readonly LoggerInterface $logger,
        private readonly float $slow = 1,
        private readonly bool $withKeys = true,
    ) {}

    public function __invoke(string $operation, array $details): Closure
    {
        $began = hrtime(true);
        return function (?Throwable $error, ?WarmReport $report) use ($operation, $details, $began): void {
            $seconds = (hrtime(true) - $began) / 1e9;
            $hasFailed = $error !== null || $report?->failed > 0;
            $level = match (true) {
                $hasFailed => LogLevel::ERROR,
                $operation === 'warm' => LogLevel::INFO,
                $seconds >= $this->slow => LogLevel::WARNING,
                default => LogLevel::DEBUG,
            };
            $outcome = $hasFailed ? 'failed after' : 'took';
            $this->logger->log($level, "preheat {$operation} {$outcome} {seconds} s", [
                'seconds' => round($seconds, 6),
                ...Attributes::of($details, $this->withKeys),
                ...Attributes::ofReport($report),
                ...array_filter(['exception' => $error]),
            ]);
        };
    }
}
