<?php

declare(strict_types=1);

namespace Preheat\Monitor;

use Preheat\Cache;
use Preheat\ConnectionException;
use Preheat\Metrics;

/**
 * Adds up the hosts' snapshots. Each host's rates come from two of its own, so neither the hosts'
 * clocks nor a host that comes, goes or restarts can distort them.
 */
final class Fleet
{
    /** Seconds after which a host's last rates are out of date. */
    public const SILENT = 3;

    private const LIST_LENGTH = 20;

    /** @var array<string, array> Each host's last snapshot, with its `counters` and their `rates`. */
    private array $hosts = [];

    private array $earnings = ['families' => [], 'runs' => []];

    /** @internal Takes the current figures of the cache's address. */
    public function poll(Cache $cache): void
    {
        $this->update(Metrics::fleet($cache));
        try {
            $this->earnings = Metrics::earnings($cache, self::LIST_LENGTH);
        } catch (ConnectionException) {
            // The ledger's node may be down, or its keys not allowed. The hosts' figures are still worth showing.
            $this->earnings = ['families' => [], 'runs' => []];
        }
    }

    /** @param list<array> $snapshots From Metrics::fleet(). */
    public function update(array $snapshots): void
    {
        $hosts = [];
        foreach ($snapshots as $host) {
            $before = $this->hosts[$host['host']['id']] ?? null;
            $seconds = $host['time'] - ($before['time'] ?? $host['time']);
            $host['counters'] = self::counters($host);
            $host['rates'] = $host['age'] > self::SILENT ? null : $before['rates'] ?? null;
            if ($before !== null && $seconds > 0) {
                // A cache that did not fit into the earlier snapshot did not begin at zero.
                $known = isset($before['truncated'])
                    ? array_replace_recursive($host['counters'], $before['counters'])
                    : $before['counters'];
                $host['rates'] = Figures::rates($host['counters'], $known, $seconds);
            }
            $hosts[(string) $host['host']['id']] = $host;
        }
        ksort($hosts);
        $this->hosts = $hosts;
    }

    /** Whether some hosts are not silent, and each of those has been seen twice. */
    public function hasRates(): bool
    {
        $live = array_filter($this->hosts, static fn(array $host): bool => $host['age'] <= self::SILENT);
        return $live !== [] && !in_array(null, array_column($live, 'rates'), true);
    }

    /** What `top` shows and `stats` prints. `counts` are since each host started, and the rest is current. */
    public function view(): array
    {
        $rates = Figures::sum(array_filter(array_column($this->hosts, 'rates')));
        $caches = Figures::rows($this->hosts, 'caches');
        $addresses = Figures::rows($this->hosts, 'addresses');
        $calls = Figures::rows($addresses, 'slowest_calls');
        $keys = static fn(string $list): array => Figures::rows($caches, $list, 'prefix');
        $total = static fn(array $rows): array => ['rate' => array_sum(array_column($rows, 'rate'))];
        $hotKeys = Figures::merge(Figures::rows($this->hosts, 'hot_keys'), ['tracker', 'key'], $total);
        return [
            ...self::traffic($caches, Figures::sum($rates['caches'] ?? [])),
            'redis_seconds' => self::quantiles($addresses[0]['call_seconds'] ?? null, $rates['calls'] ?? []),
            'hosts' => array_map(self::host(...), array_values($this->hosts)),
            'caches' => self::caches($caches, $rates['caches'] ?? []),
            'hot_keys' => array_slice(Figures::highestFirst($hotKeys, 'rate'), 0, self::LIST_LENGTH),
            'slowest_loads' => self::greatest($keys('slowest_loads'), ['prefix', 'key'], 'seconds'),
            'largest_keys' => self::greatest($keys('largest_keys'), ['prefix', 'key'], 'bytes'),
            'slowest_calls' => self::greatest($calls, ['command', 'key'], 'seconds'),
            'breakers' => $this->breakers(),
            'warmed_families' => Figures::highestFirst($this->earnings['families'], 'loads_saved'),
            'warm_runs' => $this->earnings['runs'],
            'sales' => Figures::merge(
                Figures::highestFirst(Figures::rows($this->hosts, 'sales'), 'age'),
                ['address', 'name'],
                static fn(array $oldestFirst): array => end($oldestFirst),
            ),
            'gauges' => self::greatest(Figures::rows($this->hosts, 'gauges'), ['name', 'labels'], 'value', 256),
        ];
    }

    private static function counters(array $host): array
    {
        $caches = [];
        foreach (Figures::rows([$host], 'caches') as $cache) {
            $caches[self::nameOf($cache)] = ['counts' => $cache['counts'], 'loads' => $cache['load_seconds']['counts']];
        }
        $calls = Figures::sum(array_column(array_column($host['addresses'], 'call_seconds'), 'counts'));
        return ['caches' => $caches, 'calls' => $calls, 'evictions' => $host['memory']['evictions']];
    }

    /** Caches are matched by prefix alone, since hosts can spell one address in several ways. */
    private static function nameOf(array $cache): string
    {
        return "prefix {$cache['prefix']}";
    }

    private static function traffic(array $caches, array $rates): array
    {
        $counts = $rates['counts'] ?? null;
        return [
            'counts' => Figures::sum(array_column($caches, 'counts')) ?: null,
            'rates' => $counts,
            'reads_per_second' => $counts === null ? null : $counts['hits'] + $counts['misses'],
            'hit_rate' => Figures::share($counts),
            'load_seconds' => self::quantiles($caches[0]['load_seconds'] ?? null, $rates['loads'] ?? []),
        ];
    }

    /** @param list<int|float> $counts */
    private static function quantiles(?array $histogram, array $counts): array
    {
        $quantile = static fn(float $at): ?float => Figures::quantile($at, $histogram['bounds'] ?? [], $counts);
        return array_map($quantile, ['p50' => 0.5, 'p99' => 0.99]);
    }

    private static function host(array $host): array
    {
        $traffic = self::traffic($host['caches'], Figures::sum($host['rates']['caches'] ?? []));
        return [
            'id' => $host['host']['id'],
            'name' => $host['host']['name'],
            'release' => $host['host']['release'],
            'age' => $host['age'],
            'reads_per_second' => $traffic['reads_per_second'],
            'hit_rate' => $traffic['hit_rate'],
            'memory' => $host['memory'],
            'evictions_per_second' => $host['rates']['evictions'] ?? null,
            'listener' => $host['addresses'][0]['listener'] ?? null,
            'replay_depth' => array_sum(array_column($host['addresses'], 'replay_depth')),
            'truncated' => isset($host['truncated']),
        ];
    }

    private static function caches(array $caches, array $rates): array
    {
        $groups = [];
        foreach ($caches as $cache) {
            $groups[self::nameOf($cache)][] = $cache;
        }
        $merged = [];
        foreach ($groups as $name => $group) {
            $merged[] = [
                'prefix' => $group[0]['prefix'],
                ...self::traffic($group, $rates[$name] ?? []),
                'warming' =>
                    Figures::highestFirst(array_filter(array_column($group, 'warming')), 'last_success')[0] ?? null,
            ];
        }
        return Figures::highestFirst($merged, 'reads_per_second');
    }

    /**
     * The `$limit` rows with the greatest `$figure`. Of rows that agree in `$fields`, only the greatest counts.
     *
     * @param list<string> $fields
     */
    private static function greatest(array $rows, array $fields, string $figure, int $limit = self::LIST_LENGTH): array
    {
        return array_slice(Figures::merge(Figures::highestFirst($rows, $figure), $fields, current(...)), 0, $limit);
    }

    /** `open` is the number of hosts on which it is. */
    private function breakers(): array
    {
        $counts = static fn(array $row): array => array_map(intval(...), array_diff_key($row, ['node' => true]));
        $add = static fn(array $rows): array => Figures::sum(array_map($counts, $rows));
        return Figures::highestFirst(Figures::merge(Figures::rows($this->hosts, 'breakers'), ['node'], $add), 'open');
    }
}
