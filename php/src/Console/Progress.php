<?php

declare(strict_types=1);

namespace Preheat\Console;

use Symfony\Component\Console\Helper\Helper;
use Symfony\Component\Console\Helper\ProgressBar;

/** A bar with the rate and the time left, on standard error if that is a terminal. */
final class Progress
{
    private readonly ?ProgressBar $bar;
    private readonly float $began;

    /** @param string $unit 'bytes' are shown in KiB, MiB and so on. */
    public function __construct(
        private readonly Invocation $call,
        ?int $total = null,
        private readonly string $unit = 'keys',
    ) {
        $this->began = hrtime(true) / 1e9;
        $this->bar = self::isShown($call) ? new ProgressBar($call->errors, $total ?? 0, 0.1) : null;
    }

    public static function isShown(Invocation $call): bool
    {
        return $call->errors->isDecorated() && !$call->errors->isQuiet();
    }

    /** @param ?int $total If it has only now become known. */
    public function advanceTo(int $done, ?int $total = null): void
    {
        $bar = $this->bar;
        if ($bar === null) {
            return;
        }
        if ($total !== null) {
            $bar->setMaxSteps($total);
        }
        $total = $bar->getMaxSteps();
        $rate = $done / max((hrtime(true) / 1e9) - $this->began, 1e-6);
        $message = "{$this->amount($done)}, {$this->amount((int) $rate)}/s";
        if ($total > 0 && $done > 0) {
            $left = (int) ceil(max(0, $total - $done) / $rate);
            $message .= sprintf(', %d:%02d left', intdiv($left, 60), $left % 60);
        }
        $bar->setFormat($total > 0 ? '[%bar%] %percent:3s%% %message%' : '[%bar%] %message%');
        $bar->setMessage($message);
        $bar->setProgress($done);
    }

    /** For work that can be ended only by throwing from its progress callback. */
    public function advanceOrStop(int $done, ?int $total = null): void
    {
        $this->advanceTo($done, $total);
        $this->call->stop->throwIfRequested();
    }

    /** Takes the bar off the screen. */
    public function finish(): void
    {
        if ($this->bar !== null && $this->bar->getProgress() > 0) {
            $this->bar->clear();
        }
    }

    /**
     * Calls $work with advanceTo(), and finishes however that ends.
     *
     * @template T
     * @param callable(callable(int, ?int=): void): T $work
     * @return T
     */
    public function during(callable $work): mixed
    {
        try {
            return $work($this->advanceTo(...));
        } finally {
            $this->finish();
        }
    }

    private function amount(int $count): string
    {
        return $this->unit === 'bytes' ? Helper::formatMemory($count) : number_format($count) . " {$this->unit}";
    }
}
