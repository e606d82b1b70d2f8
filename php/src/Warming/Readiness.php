<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Closure;
use Preheat\Cache;
use Preheat\ConnectionException;
use Preheat\HotTracker;
use Preheat\Stop;
use Preheat\Warmer;
use ValueError;

/** Tells whether enough of the hot set is cached for this host to take traffic. */
final class Readiness
{
    /** @var Closure(): ?iterable<string|int> Null while a list that may have been lost is awaited. */
    private readonly Closure $keys;

    /**
     * @param HotTracker|callable(): iterable<string|int> $keys The hot set. A tracker gives its $limit hottest keys.
     * @param float $share How much of it must be cached, from 0 to 1.
     * @param bool $preload Copy what is cached from Redis to this host's shared memory. Where Redis refuses client
     *     tracking, the copies last under a second.
     * @param int $minKeys A smaller hot set is not ready. With 0, a new site that has none yet is.
     * @param string $name Tells this host's probes apart.
     */
    public function __construct(
        private readonly Cache $cache,
        HotTracker|callable $keys,
        public readonly float $share = 0.9,
        private readonly bool $preload = false,
        int $limit = 1000,
        private readonly int $minKeys = 0,
        private readonly string $name = 'default',
    ) {
        self::checkShare($share);
        $this->keys = $keys instanceof HotTracker
            ? static fn(): ?iterable => self::hotKeys($keys, $limit)
            : static fn(): iterable => $keys();
    }

    /** Measures now. The arguments override the constructor's. A Redis that cannot be reached is not ready. */
    public function check(?float $share = null, ?bool $preload = null): Coverage
    {
        self::checkShare($share ??= $this->share);
        try {
            $hotSet = ($this->keys)();
            if ($hotSet === null) {
                return new Coverage(false, 0, 0, isAwaitingList: true);
            }
            $counts = (new Warmer($this->cache))->coverage($hotSet, $preload ?? $this->preload);
        } catch (ConnectionException $error) {
            return new Coverage(false, 0, 0, $error->getMessage());
        }
        ['keys' => $keys, 'cached' => $cached] = $counts;
        return new Coverage($keys >= $this->minKeys && ($keys === 0 || ($cached / $keys) >= $share), $keys, $cached);
    }

    /** Measures every $interval seconds until it is ready or stopped, or $wait seconds have passed. */
    public function await(
        float $wait,
        ?Stop $stop = null,
        ?float $share = null,
        ?bool $preload = null,
        float $interval = 1,
    ): Coverage {
        $stop ??= new Stop();
        $end = (hrtime(true) / 1e9) + $wait;
        do {
            $coverage = $this->check($share, $preload);
            $left = $end - (hrtime(true) / 1e9);
        } while (!$coverage->isReady && $left > 0 && $stop->sleep(min($interval, $left)));
        return $coverage;
    }

    /**
     * For a probe. Once this host has been ready it stays so, without asking Redis: otherwise trouble with
     * Redis would take every host out of service at once.
     */
    public function probe(): Coverage
    {
        $host = new Cache(null, 'preheat-ready:1:', ttl: INF, priorities: ['*' => 'high']);
        $counts = $host->get($this->name);
        if ($counts !== null) {
            return new Coverage(true, $counts[0], $counts[1]);
        }
        $coverage = $this->check();
        if ($coverage->isReady) {
            $host->set($this->name, [$coverage->keys, $coverage->cached]);
        }
        return $coverage;
    }

    /** Answers the current HTTP request with probe(): 200 or 503, and the counts as JSON. */
    public function respond(): void
    {
        $coverage = $this->probe();
        http_response_code($coverage->isReady ? 200 : 503);
        header('Content-Type: application/json');
        header('Cache-Control: no-store');
        echo json_encode($coverage->publicFields());
    }

    /**
     * The few keys that were counted just after a loss are all cached, and must not pass for the hot set.
     *
     * @return ?list<string>
     */
    private static function hotKeys(HotTracker $tracker, int $limit): ?array
    {
        $isRecovered = $tracker->recover();
        $keys = $tracker->hotKeys($limit);
        // Asked again, as Redis may have been wiped in between.
        return $keys === [] && !($isRecovered && $tracker->recover()) ? null : $keys;
    }

    private static function checkShare(float $share): void
    {
        if (!($share >= 0 && $share <= 1)) {
            throw new ValueError("The share must be from 0 to 1, not {$share}");
        }
    }
}
