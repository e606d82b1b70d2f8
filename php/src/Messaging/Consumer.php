<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Closure;

/**
 * The receiving side of one run of a Queue\Worker or an Events\Listener. It holds messages through an outage until
 * they have been handled, and hands back to the source those that are left when the run ends.
 *
 * @internal
 */
final class Consumer
{
    /** The longest wait for a message, and so until a stop is noticed. */
    private const MAX_WAIT = 0.25;

    /** @var list<Delivery> */
    private array $held = [];

    public function __construct(
        private readonly MessageSource $source,
        public readonly RetryLoop $loop,
    ) {}

    /** Calls $step until it returns false or a stop is requested. */
    public function run(Closure $step): void
    {
        try {
            $this->loop->repeat($step);
        } finally {
            $this->source->close(...$this->held);
        }
    }

    /**
     * The messages that it still holds, or else up to $limit new ones.
     *
     * @param float $window Seconds to wait for more after the first. It is never extended.
     * @return list<Delivery>
     */
    public function pending(int $limit, float $window = 0): array
    {
        if ($this->held !== []) {
            return $this->held;
        }
        $this->held = $this->source->receive($limit, self::MAX_WAIT);
        $end = (hrtime(true) / 1e9) + $window;
        while ($this->held !== [] && count($this->held) < $limit && !$this->loop->stop->isRequested()) {
            $left = $end - (hrtime(true) / 1e9);
            if ($left <= 0) {
                break;
            }
            // It sleeps, since Redis ends a blocking read only at its next tick, up to 0.1 s late.
            $this->loop->stop->sleep(min($left, ($window / 4) + 0.001));
            array_push($this->held, ...$this->source->receive($limit - count($this->held), 0));
        }
        return $this->held;
    }

    /** Stops holding the first $count of the pending messages. It does not acknowledge them. */
    public function markHandled(int $count): void
    {
        $this->held = array_slice($this->held, $count);
    }
}
