<?php

declare(strict_types=1);

use Preheat\Cache;
use Preheat\HotTracker;
use Preheat\Warmer;
use Random\Engine\Mt19937;
use Random\Randomizer;

/** Reads and writes, until it is ended or for one FPM request, and has the ledger judge every read. */
final class ChaosWorker
{
    /** The bounds of docs/guarantees.md. */
    public const BOUND = 1.0;
    public const OUTAGE_GRACE = 2.0;

    /** The options of each kind of cache. Their prefixes overlap on purpose. */
    public const KINDS = [
        'plain' => ['prefix' => 'chaos:'],
        'tagged' => ['prefix' => 'chaos:tagged:'],
        'stale' => ['prefix' => 'stale:', 'ttl' => 0.4, 'staleTtl' => 60, 'staleIfError' => 60],
        'json' => ['prefix' => 'json:', 'codec' => 'json'],
        'object' => ['prefix' => 'object:'],
        'defined' => ['prefix' => 'defined:', 'maxLoadTime' => 20],
    ];
    private const KEYS_A_KIND = 16;
    private const LOCK_TTL = 0.5;

    private readonly Ledger $ledger;
    private readonly ChaosWriter $writer;
    private readonly Randomizer $random;
    /** @var array<string, Cache> */
    private array $caches = [];
    private readonly Cache $remoteOnly;
    private readonly HotTracker $tracker;
    private array $counts = ['reads' => 0, 'writes' => 0, 'loads' => 0, 'slow loads' => 0, 'keys warmed' => 0];
    private ?float $warmsAt = null;

    /** @param list<int> $ports every server that holds data */
    public function __construct(
        private readonly string $dsn,
        array $ports,
        private readonly int $host,
        int $seed,
    ) {
        $this->ledger = new Ledger();
        $this->random = new Randomizer(new Mt19937($seed));
        $this->writer = new ChaosWriter($this->ledger, $this->random, $ports, $host);
        $dsn = $this->dsn();
        $common = ['dsn' => $dsn, 'lockTtl' => self::LOCK_TTL];
        $this->tracker = HotTracker::decay($dsn, 'chaos');
        foreach (self::KINDS as $kind => $options) {
            $this->caches[$kind] = new Cache(
                ...$options + $common + ['tracker' => $kind === 'defined' ? $this->tracker : null],
            );
        }
        $this->caches['defined']->define('*', $this->loadDefined(...), tags: static fn(string $key): array => (
            str_starts_with($key, 'defined') ? ["of-{$key}"] : []
        ));
        $this->remoteOnly = new Cache(...self::KINDS['plain'] + $common + ['local' => false]);
    }

    public function work(): void
    {
        $isEnding = false;
        pcntl_signal(SIGTERM, static function () use (&$isEnding): void {
            $isEnding = true;
        });
        $progress = fopen(scratch('progress-' . getmypid()), 'w');
        $hasShared = false;
        while (pcntl_signal_dispatch() && !$isEnding) {
            for ($reads = 0; $reads < 10; $reads++) {
                $kind = $this->kind();
                $this->read($kind, $this->key($kind));
            }
            $this->writeSometimes();
            $this->warmSometimes();
            $this->shopSometimes();
            if (!$hasShared && marks('recovered') > 0) {
                $hasShared = true;
                $this->shareSlowLoad();
            }
            rewind($progress);
            fwrite($progress, str_pad(json_encode(['at' => now(), ...$this->counts]), 200));
            usleep(10_000);
        }
    }

    /** One FPM request. It holds all that it reads, and looks at that again as it shuts down. */
    public function serve(): void
    {
        file_put_contents(scratch('request-' . getmypid()), (string) now());
        $held = [];
        for ($keys = 0; $keys < 8; $keys++) {
            $kind = $this->kind();
            $key = $this->key($kind);
            for ($reads = $this->random->getInt(1, 4); $reads > 0; $reads--) {
                $held[] = $this->read($kind, $key);
            }
        }
        register_shutdown_function($this->lookAgain(...), $held);
        $this->writeSometimes();
        $this->shopSometimes();
        if ($this->isChance(15)) {
            $this->churn();
        }
    }

    /** The host's totals. */
    public function imageCounts(): array
    {
        $hits = array_map(static fn(Cache $cache): int => $cache->stats()['worker_hits'], $this->caches);
        return ['image hits' => array_sum($hits), 'image evictions' => $this->remoteOnly->stats()['image_evictions']];
    }

    /** @param list<array<string, mixed>> $held */
    private function lookAgain(array $held): void
    {
        usleep($this->random->getInt(0, $this->isChance(10) ? 500_000 : 50_000));
        foreach ($held as $values) {
            foreach ($values as $key => $value) {
                // No write came before this read, so it need only be whole.
                $fault = $this->ledger->judge($key, ChaosValue::row($key, $value), $this->host, -INF, 0);
                $fault === null || ChaosLog::violation("a value held on host {$this->host}: {$fault}");
            }
        }
    }

    /** Moves the ring of images on by up to a lap. The values compress well, and so spare the table. */
    private function churn(): void
    {
        $cache = new Cache(prefix: 'churn:');
        for ($left = $this->random->getInt(1, 16); $left > 0; $left--) {
            $cache->set($key = (string) getmypid(), str_repeat('churn', $this->random->getInt(1_000, 5_000)));
            // The second read makes the image. A third would pin it.
            $cache->get($key);
            $cache->get($key);
        }
    }

    /** @return array<string, mixed> what was read, by key */
    private function read(string $kind, string $key): array
    {
        $isRemote = $kind === 'plain' && $this->isChance(10);
        $cache = $isRemote ? $this->remoteOnly : $this->caches[$kind];
        $outageServes = $cache->stats()['outage_serves'];
        $began = now();
        try {
            $values = match (true) {
                $kind === 'tagged' => [$key => $cache->remember($key, null, $this->load(...), ["of-{$key}", 'all'])],
                $kind === 'defined' => $this->isChance(80)
                    ? [$key => $cache->load($key)]
                    : $cache->loadMany([$key, $this->key($kind)]),
                $this->isChance(80) => [$key => $cache->remember($key, null, $this->load(...))],
                $this->isChance(50) => $cache->getMany([$key, $this->key($kind)]),
                default => $cache->rememberMany([$key, $this->key($kind)], null, $this->loadMany(...)),
            };
        } catch (UnderflowException) {
            return [];
        }
        $isOutage = $cache->stats()['outage_serves'] > $outageServes;
        $bound = match (true) {
            $isOutage => self::BOUND + self::OUTAGE_GRACE,
            $isRemote => 0,
            default => self::BOUND,
        };
        foreach ($values as $key => $value) {
            $this->counts['reads']++;
            $fault = $this->ledger->judge($key, ChaosValue::row($key, $value), $this->host, $began, $bound);
            if ($fault !== null) {
                $reader = ($isRemote ? 'local: false' : 'a read') . ($isOutage ? ' in an outage' : '');
                ChaosLog::violation("{$reader} on host {$this->host}: {$fault}");
            }
        }
        return $values;
    }

    private function load(string $key): array|Carrier
    {
        $this->counts['loads']++;
        $row = $this->ledger->row($key);
        // Now and then it outlasts its lease.
        usleep($this->random->getInt(0, 500) === 0 ? 700_000 : $this->random->getInt(0, 8_000));
        return str_starts_with($key, 'stale') && $this->isChance(20)
            ? throw new UnderflowException()
            : ChaosValue::of($row);
    }

    private function loadMany(array $keys): array
    {
        return array_combine($keys, array_map($this->load(...), $keys));
    }

    /** Now and then it takes several times `lockTtl`, with its leases renewed. */
    private function loadDefined(array $keys): array
    {
        $values = array_map(ChaosValue::of(...), array_map($this->ledger->row(...), $keys));
        $isSlow = $this->isChance(3);
        $this->counts['loads']++;
        $this->counts['slow loads'] += (int) $isSlow;
        usleep($isSlow ? (int) (3e6 * self::LOCK_TTL) : $this->random->getInt(0, 8_000));
        return array_combine($keys, $values);
    }

    /** The hot keys; or all, among enough others for the batch to be stored by a helper thread. */
    private function warmSometimes(): void
    {
        // By the clock, or a short run on a busy machine could have no warming at all.
        $this->warmsAt ??= now() + ($this->random->getInt(0, 5_000) / 1000);
        if (now() < $this->warmsAt) {
            return;
        }
        $this->warmsAt = null;
        $warmer = new Warmer($this->caches['defined'], batchSize: 110, retries: 0);
        $keys = array_map(
            static fn(int $id): string => ($id <= self::KEYS_A_KIND ? 'defined' : 'filler') . "-{$id}",
            range(1, 120),
        );
        try {
            $report = $this->isChance(50)
                ? $warmer->warmHot($this->tracker, minTtl: INF)
                : $warmer->warm($keys, force: $this->isChance(50), minTtl: INF);
            $this->counts['keys warmed'] += $report->warmed;
        } catch (Preheat\ConnectionException) {
            // The tracker's server is down.
            return;
        }
    }

    /** After the last fault, every worker asks for one key whose loader outlasts `lockTtl`. */
    private function shareSlowLoad(): void
    {
        // On a busy machine the run's short timeout would be a fault, after which each host loads for itself.
        $patient = preg_replace('/\btimeout=[\d.]+/', 'timeout=20', $this->dsn());
        $cache = new Cache($patient, 'shared:', lockTtl: 2, maxLoadTime: 60);
        $cache->remember('slow', null, static fn(): bool => mark('last slow load') ?? pause(3) ?? true);
        mark('slow load shared');
    }

    private function shopSometimes(): void
    {
        if ($this->isChance(20)) {
            (new ChaosShopper($this->dsn(), $this->random))->visit();
        }
    }

    private function writeSometimes(): void
    {
        if ($this->isChance(8)) {
            $this->writeBurst($this->kind());
        }
        $this->ledger->confirmDeferred($this->host, fn(): bool => $this->remoteOnly->stats()['replay_depth'] === 0);
    }

    /** Writes in quick succession race with loads. The calm after them lets a wrong value show. */
    private function writeBurst(string $kind): void
    {
        $key = $this->key($kind);
        for ($left = $this->random->getInt(1, 3); $left > 0; $left--) {
            $cache = $kind === 'plain' && $this->isChance(20) ? $this->remoteOnly : $this->caches[$kind];
            $this->writer->write($cache, $kind, $key);
            $this->counts['writes']++;
            usleep($this->random->getInt(0, 30_000));
        }
    }

    private function dsn(): string
    {
        return RentedRedis::dsnOn($this->host, $this->dsn);
    }

    private function kind(): string
    {
        return $this->random->pickArrayKeys(self::KINDS, 1)[0];
    }

    private function key(string $kind): string
    {
        return "{$kind}-{$this->random->getInt(1, self::KEYS_A_KIND)}";
    }

    private function isChance(int $percent): bool
    {
        return $this->random->getInt(0, 99) < $percent;
    }
}
