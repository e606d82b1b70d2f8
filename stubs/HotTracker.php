<?php

declare(strict_types=1);

namespace Preheat;

/**
 * Finds the most accessed keys, over all processes and hosts, in bounded memory.
 *
 * Trackers with the same address, name, policy and span share their counts. With a null address
 * they are this host's alone. A rate starts anew with another threshold or cool-down. Making one is cheap and
 * never connects. Its Redis keys start with `preheat-hot:1:{NAME:POLICY:SPAN}`, and expire once it is idle.
 *
 * A ranking is exact for up to half of preheat.tracker_keys, at up to 128 bytes a key on average, and nearly so for
 * all of them at 64 bytes. Redis holds the scores of 500,000 at most. A name has up to 200 bytes.
 *
 * Counts and limits are at least 1, spans are finite and over zero, and thresholds and cool-downs are not
 * negative. Anything else is a ValueError.
 */
final class HotTracker
{
    private function __construct() {}

    /** Score: accesses in the last $window seconds. An access fades between 7/8 and 9/8 of it. */
    public static function frequency(
        #[\SensitiveParameter]
        ?string $dsn = null,
        string $name = 'default',
        float $window = 86_400,
        float $threshold = 1000,
    ): HotTracker {}

    /** Score: accesses, each worth half as much every $halfLife seconds of clock time. */
    public static function decay(
        #[\SensitiveParameter]
        ?string $dsn = null,
        string $name = 'default',
        float $halfLife = 3600,
        float $threshold = 10,
    ): HotTracker {}

    /** Score: accesses a second over a sliding window. Hot at $threshold; cold again after $coolDown below it. */
    public static function rate(
        #[\SensitiveParameter]
        ?string $dsn = null,
        string $name = 'default',
        float $window = 1,
        float $threshold = 100,
        float $coolDown = 10,
    ): HotTracker {}

    /** Counts accesses to a key of 1 to 4096 bytes, with no network and no waiting. */
    public function record(string $key, int $count = 1): void {}

    /**
     * Sends this host's counts now. That also happens within about a second, and when a script ends.
     * If Redis fails, the failure is logged and the counts are kept. After an outage longer than the window, they
     * are scaled to one window's worth, so that they do not look like a burst.
     */
    public function flush(): void {}

    /** @throws ConnectionException */
    public function score(string $key): float {}

    /** If Redis fails, the answer comes from what this host knows. */
    public function isHot(string $key): bool {}

    /**
     * @return list<array{key: string, score: float}> highest first, over all hosts
     * @throws ConnectionException
     */
    public function top(int $limit = 100): array {}

    /**
     * @return list<string> those at or over the threshold, and a rate's that are cooling down; highest first
     * @throws ConnectionException
     */
    public function hotKeys(int $limit = 1000): array {}

    /**
     * If Redis has lost the scores, returns once a host has put them back, or has had 2.5 seconds to.
     * top() and hotKeys() wait too, except on a host that records and already finds some keys.
     *
     * @return bool False if Redis has lacked them for under 10 seconds, and no host has put back a backup.
     *     A new tracker starts that way. Also false if Redis is too full to note the loss, or read-only.
     * @throws ConnectionException
     */
    public function recover(): bool {}

    /**
     * Forgets the scores on all hosts. Deleting them from Redis is not enough, as the hosts put them back.
     * They do so too if Redis is wiped before each has heard of this call.
     *
     * @throws ConnectionException
     */
    public function clear(): void {}
}
