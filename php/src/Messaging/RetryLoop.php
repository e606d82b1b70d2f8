<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Closure;
use Preheat\ConnectionException;
use Preheat\Stop;

/**
 * Carries a loop through outages: it backs off, and says once what is wrong and when it is over.
 *
 * @internal
 */
final class Persistence
{
    /** The longest wait for a message, and so until a stop is noticed. */
    public const PATIENCE = 0.25;

    private const FIRST_PAUSE = 0.05;
    private const LONGEST_PAUSE = 2.0;

    private readonly Closure $onTrouble;
    private float $pause = 0;
    private ?string $trouble = null;

    /** @param ?callable(string): mixed $onTrouble By default, error_log(). */
    public function __construct(
        public readonly Stop $stop,
        ?callable $onTrouble,
    ) {
        $this->onTrouble = $onTrouble === null
            ? static fn(string $line): bool => error_log('preheat: ' . addcslashes($line, "\0..\37\177"))
            : $onTrouble(...);
    }

    public function report(string $line): void
    {
        ($this->onTrouble)($line);
    }

    /** Calls $step until it returns false or a stop is requested. */
    public function repeat(Closure $step): void
    {
        while (!$this->stop->isRequested()) {
            try {
                $goesOn = $step();
            } catch (ConnectionException $error) {
                $this->backOff($error->getMessage());
                continue;
            }
            $this->trouble === null || $this->report('connected again');
            [$this->pause, $this->trouble] = [0, null];
            if (!$goesOn) {
                return;
            }
        }
    }

    private function backOff(string $trouble): void
    {
        $trouble === $this->trouble || $this->report("{$trouble}; trying again");
        $this->trouble = $trouble;
        $this->pause = min(max(2 * $this->pause, self::FIRST_PAUSE), self::LONGEST_PAUSE);
        // So that a fleet does not come back all at once.
        $this->stop->sleep(($this->pause * random_int(50, 100)) / 100);
    }
}
