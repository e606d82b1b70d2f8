<?php

declare(strict_types=1);

namespace Preheat\Warming;

/** What came of an attempt to run a schedule. */
final class ScheduledRun
{
    /** @param int $resumedAt The keys that an interrupted run had dealt with, and this one passed over. */
    public function __construct(
        public readonly string $name,
        public readonly RunStatus $status,
        public readonly Totals $totals = new Totals(),
        public readonly int $resumedAt = 0,
    ) {}

    /** @internal False if it was not due, or another process was running it. */
    public function hasRun(): bool
    {
        return $this->status === RunStatus::Finished || $this->status === RunStatus::Interrupted;
    }
}
