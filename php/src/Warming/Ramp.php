<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Preheat\Cache;
use Preheat\ConnectionException;
use Preheat\Lock;
use SensitiveParameter;
use SensitiveParameterValue;

/**
 * Admits a growing share of users while a cache warms up under them.
 *
 * There is no daemon. About once a second, one request on each host adds the host's counts to the fleet's for
 * the current round, evaluates the round if it is over, and leaves the percentage in shared memory for the others.
 */
final class Ramp
{
    private const COUNTS = ['hits', 'misses', 'loads'];
    private const COUNTS_TTL = 86_400;

    private readonly Cache $fleet;
    private readonly Cache $host;
    private readonly SensitiveParameterValue $dsn;

    /**
     * Does not connect.
     *
     * @param Cache $cache The one whose hit rate and loads are watched.
     * @param bool $autoStart Start whenever Redis has no record of the ramp, as when it comes back empty.
     */
    public function __construct(
        #[SensitiveParameter]
        ?string $dsn,
        public readonly string $name,
        private readonly Cache $cache,
        private readonly RampRules $rules = new RampRules(),
        private readonly bool $autoStart = false,
    ) {
        $this->fleet = new Cache($dsn, 'preheat-ramp:1:', ttl: self::COUNTS_TTL, local: $dsn === null);
        $this->host = new Cache(null, 'preheat-ramp-host:1:', ttl: INF, priorities: ['*' => 'high']);
        $this->dsn = new SensitiveParameterValue($dsn);
    }

    /** Whoever is admitted at one percentage is admitted at every higher one, on every host. */
    public function admits(string|int $user): bool
    {
        $fraction = unpack('N', hash('xxh3', "{$this->name}:{$user}", binary: true))[1] / (2 ** 32);
        return (100 * $fraction) < $this->percent();
    }

    /** The share admitted now. While Redis cannot be reached, the last that this host knew. */
    public function percent(): float
    {
        $tickKey = "turn:{$this->name}";
        // The one request on this host that adds the key does the tick.
        if (!$this->host->has($tickKey) && $this->host->add($tickKey, 1, min(1, $this->rules->interval / 4))) {
            try {
                $this->tick();
            } catch (ConnectionException $error) {
                error_log("preheat: the ramp keeps its percentage: {$error->getMessage()}");
            }
        }
        return $this->host->get("percent:{$this->name}") ?? ($this->autoStart ? $this->rules->first() : 100);
    }

    /** Goes to the first step. */
    public function start(): void
    {
        $this->lock()->run(fn(): array => $this->beginRound($this->rules->first()));
    }

    /** Admits everybody, and stops watching. */
    public function finish(): void
    {
        $this->lock()->run(fn(): array => $this->beginRound(null));
    }

    /**
     * The current step, and the fleet's counts since it began.
     *
     * @return array{isRunning: bool, percent: float, seconds: float, hits: int, misses: int, loads: int}
     * @throws ConnectionException
     */
    public function status(): array
    {
        $round = $this->round();
        $isRunning = isset($round['percent']);
        return [
            'isRunning' => $isRunning,
            'percent' => $round['percent'] ?? 100.0,
            'seconds' => $isRunning ? microtime(true) - $round['since'] : 0.0,
            ...($round !== null && $isRunning ? $this->addCounts($round['id'], []) : array_fill_keys(self::COUNTS, 0)),
        ];
    }

    private function tick(): void
    {
        $round = $this->round();
        if ($round === null && $this->autoStart) {
            $round = $this->replaceRound(null, $this->rules->first()) ?? ['percent' => $this->rules->first()];
        }
        if (isset($round['percent'], $round['id'])) {
            $counts = $this->addCounts($round['id'], $this->unreported($round['id']));
            $isHealthy = $this->rules->judge(...$counts, seconds: microtime(true) - $round['since']);
            if ($isHealthy !== null) {
                $next = $isHealthy ? $this->rules->above($round['percent']) : $this->rules->below($round['percent']);
                $round = $this->replaceRound($round, $next) ?? $round;
            }
        }
        $this->host->set("percent:{$this->name}", $round['percent'] ?? 100.0);
    }

    /** @return ?array{id: string, percent: ?float, since: float} with no percentage once the ramp has finished */
    private function round(): ?array
    {
        $round = $this->fleet->get("round:{$this->name}");
        if ($round !== null) {
            return $round;
        }
        // A failed read looks like a miss. This write throws if Redis is unreachable.
        $this->fleet->increment("reachable:{$this->name}", 0);
        return $this->fleet->get("round:{$this->name}");
    }

    /** What this host has counted since it last reported in this round. */
    private function unreported(string $id): array
    {
        $now = array_intersect_key($this->cache->stats(), array_flip(self::COUNTS));
        [$reportedIn, $reported] = (array) $this->host->get("reported:{$this->name}", [null, []]);
        $this->host->set("reported:{$this->name}", [$id, $now]);
        $unreported = [];
        foreach ($reportedIn === $id ? self::COUNTS : [] as $count) {
            $unreported[$count] = max(0, $now[$count] - $reported[$count]);
        }
        return $unreported;
    }

    /** @return array{hits: int, misses: int, loads: int} the fleet's sums */
    private function addCounts(string $id, array $counts): array
    {
        $sums = [];
        foreach (self::COUNTS as $count) {
            $sums[$count] = $this->fleet->increment("{$count}:{$id}", $counts[$count] ?? 0);
        }
        return $sums;
    }

    /** Begins a new round, unless another host is doing so or has. */
    private function replaceRound(?array $round, ?float $percent): ?array
    {
        $lock = $this->lock();
        if (!$lock->acquire()) {
            return null;
        }
        try {
            $current = $this->round();
            return $current === $round ? $this->beginRound($percent) : $current;
        } finally {
            $lock->release();
        }
    }

    private function beginRound(?float $percent): array
    {
        $round = ['id' => bin2hex(random_bytes(8)), 'percent' => $percent, 'since' => microtime(true)];
        if (!$this->fleet->set("round:{$this->name}", $round, INF)) {
            throw new ConnectionException("the state of the ramp \"{$this->name}\" could not be stored");
        }
        $this->unreported($round['id']);
        $this->host->set("percent:{$this->name}", $percent ?? 100.0);
        return $round;
    }

    private function lock(): Lock
    {
        return new Lock($this->dsn->getValue(), "preheat-ramp:1:{$this->name}", ttl: 10);
    }
}
