<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Closure;
use Preheat\ConnectionException;
use Preheat\Stop;

/**
 * A loop that retries after a lost connection, with exponential back-off. It reports each outage once, and its end.
 *
 * @internal
 */
final class RetryLoop
{
    private const FIRST_PAUSE = 0.05;
    private const LONGEST_PAUSE = 2.0;

    private readonly Closure $onTrouble;
    private float $pause = 0;
    private ?string $lastError = null;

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
                $continues = $step();
            } catch (ConnectionException $error) {
                $this->backOff($error->getMessage());
                continue;
            }
            $this->lastError === null || $this->report('connected again');
            [$this->pause, $this->lastError] = [0, null];
            if (!$continues) {
                return;
            }
        }
    }

    private function backOff(string $error): void
    {
        $error === $this->lastError || $this->report("{$error}; trying again");
        $this->lastError = $error;
        $this->pause = min(max(2 * $this->pause, self::FIRST_PAUSE), self::LONGEST_PAUSE);
        // Jitter, so that a fleet does not reconnect all at once.
        $this->stop->sleep(($this->pause * random_int(50, 100)) / 100);
    }
}

// Its name in release 0.1.0.
class_alias(RetryLoop::class, 'Preheat\Messaging\Persistence');
