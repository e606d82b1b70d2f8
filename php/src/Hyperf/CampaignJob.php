<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Hyperf\Coordinator\Timer;
use Preheat\CampaignClock;
use Preheat\Config;
use Throwable;

/** The crontab job that ticks campaigns. What falls due before the next minute, such as a start, gets a delayed job. */
final class CampaignJob
{
    /** A minute, and a little for a firing that comes late. */
    private const LOOK_AHEAD = 65;
    private const SHORTEST_DELAY = 0.05;
    private const RETRY_DELAY = 5.0;

    public function __construct(
        private readonly Config $config,
        private readonly Log $log,
    ) {}

    public function run(): void
    {
        $this->tickAfter(0, microtime(true) + self::LOOK_AHEAD);
    }

    private function tickAfter(float $delay, float $until): void
    {
        if ((microtime(true) + $delay) > $until) {
            return;
        }
        (new Timer())->after($delay, function (bool $isExiting) use ($until): void {
            if (!$isExiting) {
                $this->tickAfter(max($this->tick(), self::SHORTEST_DELAY), $until);
            }
        });
    }

    /** Returns the seconds until a campaign is next due. */
    private function tick(): float
    {
        try {
            $states = (new CampaignClock($this->config->campaigns(...)))->tick();
        } catch (Throwable $error) {
            $this->log->failed('listing the campaigns', $error);
            return self::RETRY_DELAY;
        }
        $delay = INF;
        foreach ($states as $state) {
            if (isset($state['error'])) {
                $this->log->warn("campaign {$state['name']}: {$state['error']}");
            }
            $delay = min($delay, isset($state['unreachable']) ? self::RETRY_DELAY : (float) ($state['dueIn'] ?? INF));
        }
        return $delay;
    }
}
