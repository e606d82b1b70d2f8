<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Preheat\WarmReport;

/** The sum of some WarmReports, with the same fields. */
final class Totals
{
    private const MOST_ERRORS = 100;

    /** @param list<string> $errors */
    public function __construct(
        public readonly int $warmed = 0,
        public readonly int $absent = 0,
        public readonly int $skipped = 0,
        public readonly int $unmatched = 0,
        public readonly int $failed = 0,
        public readonly array $errors = [],
        public readonly float $seconds = 0,
    ) {}

    public function plus(WarmReport|self $report): self
    {
        return new self(
            $this->warmed + $report->warmed,
            $this->absent + $report->absent,
            $this->skipped + $report->skipped,
            $this->unmatched + $report->unmatched,
            $this->failed + $report->failed,
            array_slice([...$this->errors, ...$report->errors], 0, self::MOST_ERRORS),
            $this->seconds + $report->seconds,
        );
    }

    public function keys(): int
    {
        return $this->warmed + $this->absent + $this->skipped + $this->unmatched + $this->failed;
    }

    /** False if a key failed, or there were keys and no loader matched any. */
    public function isSuccess(): bool
    {
        return $this->failed === 0 && ($this->unmatched === 0 || $this->unmatched < $this->keys());
    }

    public function summary(string $warmed = 'warmed'): string
    {
        $counts = "{$this->warmed} {$warmed}, {$this->absent} absent, {$this->skipped} skipped";
        $seconds = sprintf('%.1f', $this->seconds);
        return "{$counts}, {$this->unmatched} unmatched, {$this->failed} failed in {$seconds} s";
    }
}
