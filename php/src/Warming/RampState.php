<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Preheat\Cache;
use Preheat\ConnectionException;
use Preheat\Internal\Adapter;
use Preheat\Lock;
use SensitiveParameter;
use SensitiveParameterValue;

/**
 * A ramp's current round, and the fleet's counts for it.
 *
 * Redis has the round twice, as `round:NAME` and `copy:NAME`, and each host remembers the last that it saw. One that
 * is missing was evicted. If both are, Redis has lost its data. A round that was put back has `from`, the time at
 * which it first began, so that a host that remembers a later one can replace it.
 *
 * A round has no percentage once the ramp has finished.
 *
 * @phpstan-type Round array{id: string, percent: ?float, since: float, from?: float}
 * @internal
 */
final class RampState
{
    public const COUNTS = ['hits', 'misses', 'loads'];
    private const COUNTS_TTL = 86_400;

    private readonly Cache $fleet;
    private readonly SensitiveParameterValue $dsn;
    /** Ramps of one name may have different addresses. */
    private readonly string $id;

    /** @param bool $outlivesLoss Whether the round is put back when Redis has lost its data too. */
    public function __construct(
        #[SensitiveParameter]
        ?string $dsn,
        private readonly string $name,
        private readonly Cache $host,
        private readonly bool $outlivesLoss,
    ) {
        $this->fleet = self::openFleet($dsn);
        $this->dsn = new SensitiveParameterValue($dsn);
        $this->id = StateId::of($dsn, $name);
    }

    /**
     * @return ?Round
     * @throws ConnectionException
     */
    public function round(): ?array
    {
        [$stored, $copy] = $this->read();
        $lost = $this->lost($stored, $copy);
        if ($lost !== null) {
            // Without the copy the counts are gone too, so the step's time starts again.
            $fresh = $stored === null && $copy !== null ? [] : self::newRound($lost['percent']);
            /** @var Round */
            return $this->replace($stored, [...$lost, ...$fresh, 'from' => self::firstBegan($lost)]) ?? $lost;
        }
        if ($stored === null && $this->host->has("round:{$this->id}")) {
            $this->host->delete("round:{$this->id}");
            error_log("preheat: Redis has lost the state of the ramp \"{$this->name}\", so it starts again");
        }
        if ($stored !== null) {
            $stored === $copy || $this->fleet->set("copy:{$this->name}", $stored, INF);
            $this->host->set("round:{$this->id}", $stored);
        }
        return $stored;
    }

    /** Begins a round, whatever the current one is. */
    public function begin(?float $percent): array
    {
        return $this->lock()->run(fn(): array => $this->store(self::newRound($percent)));
    }

    /** Begins a round after $round, unless another host has. Null if one is doing so. */
    public function advance(?array $round, ?float $percent): ?array
    {
        return $this->replace($round, self::newRound($percent));
    }

    /** @return array{hits: int, misses: int, loads: int} the fleet's sums */
    public function addCounts(string $round, array $counts): array
    {
        $sums = [];
        foreach (self::COUNTS as $count) {
            $sums[$count] = $this->fleet->increment("{$count}:{$round}", $counts[$count] ?? 0);
        }
        return $sums;
    }

    /**
     * The same, but null if a sum is under what this host has seen, and so was evicted.
     *
     * @return ?array{hits: int, misses: int, loads: int}
     */
    public function addCountsIfWhole(string $round, array $counts): ?array
    {
        [$seenIn, $seen] = (array) $this->host->get("sums:{$this->id}", [null, []]);
        $sums = $this->addCounts($round, $counts);
        foreach ($seenIn === $round ? self::COUNTS : [] as $count) {
            if ($sums[$count] < $seen[$count]) {
                return null;
            }
        }
        $this->host->set("sums:{$this->id}", [$round, $sums]);
        return $sums;
    }

    /** @return array{?Round, ?Round} */
    private function read(): array
    {
        $keys = ["round:{$this->name}", "copy:{$this->name}"];
        $found = $this->fleet->getMany($keys);
        if (!isset($found[$keys[0]])) {
            // A failed read looks like a miss, unless the cache throws.
            $throwing = self::openFleet($this->dsn->getValue());
            Adapter::configure($throwing, throws: true);
            $found = $throwing->getMany($keys);
        }
        return [$found[$keys[0]] ?? null, $found[$keys[1]] ?? null];
    }

    /** The round that Redis should have instead of $stored, if any. */
    private function lost(?array $stored, ?array $copy): ?array
    {
        $isMissing = $stored === null && ($copy !== null || $this->outlivesLoss);
        if (!$isMissing && !isset($stored['from'])) {
            return null;
        }
        [$latest, $known] = [$stored ?? $copy, $this->host->get("round:{$this->id}")];
        if ($known !== null && ($latest === null || self::firstBegan($known) > self::firstBegan($latest))) {
            return $known;
        }
        return $stored === null ? $copy : null;
    }

    private function replace(?array $expected, array $round): ?array
    {
        $lock = $this->lock();
        if (!$lock->acquire()) {
            return null;
        }
        try {
            [$stored] = $this->read();
            return $stored === $expected ? $this->store($round) : $stored;
        } finally {
            $lock->release();
        }
    }

    private function store(array $round): array
    {
        if (!$this->fleet->set("round:{$this->name}", $round, INF)) {
            throw new ConnectionException("the state of the ramp \"{$this->name}\" could not be stored");
        }
        $this->fleet->set("copy:{$this->name}", $round, INF);
        $this->host->set("round:{$this->id}", $round);
        return $round;
    }

    private function lock(): Lock
    {
        return new Lock($this->dsn->getValue(), "preheat-ramp:1:{$this->name}", ttl: 10);
    }

    private static function openFleet(#[SensitiveParameter] ?string $dsn): Cache
    {
        $high = ['*' => 'high'];
        return new Cache($dsn, 'preheat-ramp:1:', ttl: self::COUNTS_TTL, local: $dsn === null, priorities: $high);
    }

    private static function newRound(?float $percent): array
    {
        return ['id' => bin2hex(random_bytes(8)), 'percent' => $percent, 'since' => microtime(true)];
    }

    private static function firstBegan(array $round): float
    {
        return $round['from'] ?? $round['since'];
    }
}
