<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Closure;
use Preheat\HotTracker;
use Preheat\Internal\Curves;
use ValueError;

/** Predicts the share of coming requests that the most requested keys answer, for each number of keys. */
final class HitCurve
{
    /** With fewer, chance alone moves a ratio by several points. */
    private const ENOUGH_REQUESTS = 1000;
    /** In Redis, whatever preheat.tracker_keys says. */
    private const MOST_TRACKED = 500_000;

    /** The requests that the keys were ranked by. */
    public readonly int $ranked;
    /** The requests that the ranking was tried on. */
    public readonly int $tested;
    /** Where the curve ends. */
    public readonly int $mostKeys;
    /** @var list<string> */
    public readonly array $warnings;
    /** @var list<array{int, float}> */
    private readonly array $points;

    /**
     * @param 'holdout'|'leave-one-out' $method
     * @param array{ranked: int, tested: int, points: list<array{int, float}>} $curve
     * @param Closure(int): string $keyAt
     * @param list<string> $warnings
     */
    private function __construct(
        public readonly string $method,
        array $curve,
        int $heldKeys,
        private readonly Closure $keyAt,
        array $warnings,
    ) {
        $this->ranked = $curve['ranked'];
        $this->tested = $curve['tested'];
        $this->points = $curve['points'];
        if ($this->points === []) {
            throw new ValueError('there are too few requests to predict from');
        }
        $this->mostKeys = min($heldKeys, $this->points[count($this->points) - 1][0]);
        if ($this->tested < self::ENOUGH_REQUESTS) {
            $warnings[] = "the prediction rests on only {$this->tested} requests";
        }
        $this->warnings = $warnings;
    }

    /** Ranks by the first 64% to 80% of the requests, and tries that on the rest. Give it the oldest log first. */
    public static function ofRanking(Ranking $ranking): self
    {
        $warnings = $ranking->undercount > 0 ? ['some keys were forgotten, so the hit ratios may be too low'] : [];
        return new self('holdout', $ranking->curve(), $ranking->distinct, $ranking->keyAt(...), $warnings);
    }

    /**
     * Scores do not tell when the accesses came, so it tries each access on the ranking of all the others.
     * That is too hopeful when keys are popular in bursts, or the tracker is full.
     */
    public static function ofTracker(HotTracker $tracker): self
    {
        $tracker->flush();
        [$curve, $keys] = Curves::ofTracker($tracker);
        $isFull =
            count($keys)
            >= (0.9 * min(self::MOST_TRACKED, ini_parse_quantity((string) ini_get('preheat.tracker_keys'))));
        $warnings = $isFull
            ? ['the tracker is full and drops rare keys, so the hit ratios may be too high: raise preheat.tracker_keys']
            : [];
        return new self('leave-one-out', $curve, count($keys), static fn(int $rank): string => $keys[$rank], $warnings);
    }

    /** From 0 to 1. */
    public function hitRatio(int $keys): float
    {
        $keys = max(0, min($keys, $this->mostKeys));
        [$fromKeys, $fromRatio] = [0, 0.0];
        foreach ($this->points as [$toKeys, $toRatio]) {
            if ($keys < $toKeys) {
                return $fromRatio + ((($toRatio - $fromRatio) * ($keys - $fromKeys)) / ($toKeys - $fromKeys));
            }
            [$fromKeys, $fromRatio] = [$toKeys, $toRatio];
        }
        return $fromRatio;
    }

    /** The fewest keys that reach the ratio, or null if no number does. */
    public function keysFor(float $hitRatio): ?int
    {
        [$least, $most] = [0, $this->mostKeys + 1];
        while ($least < $most) {
            $middle = intdiv($least + $most, 2);
            [$least, $most] = $this->hitRatio($middle) >= $hitRatio ? [$least, $middle] : [$middle + 1, $most];
        }
        return $least <= $this->mostKeys ? $least : null;
    }

    /** @internal By all the requests, from 0 to under $mostKeys. */
    public function keyAt(int $rank): string
    {
        return ($this->keyAt)($rank);
    }
}
