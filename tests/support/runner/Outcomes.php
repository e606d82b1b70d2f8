<?php

declare(strict_types=1);

/** The outcomes of all the suites of one run. */
final class Outcomes
{
    public int $passed = 0;
    public int $skipped = 0;
    /** @var list<string> */
    public array $failed = [];

    /** Counts a suite's failure that none of its tests accounts for, such as a crash of its runner. */
    public function expectSuccess(string $suite, int $status, int $failedBefore): void
    {
        if ($status !== 0 && count($this->failed) === $failedBefore) {
            $this->failed[] = "{$suite} ended with status {$status}";
        }
    }

    public function report(): string
    {
        $lines = [
            ...array_map(static fn(string $name): string => "FAILED: {$name}", $this->failed),
            sprintf('%d passed, %d failed, %d skipped', $this->passed, count($this->failed), $this->skipped),
        ];
        return "\n" . implode("\n", $lines) . "\n";
    }
}
