<?php

declare(strict_types=1);

namespace Preheat\Monitor;

/** @internal The tables of `top` and `stats`, the most important first. */
final class Panels
{
    /** @return list<non-empty-list<list<string>>> Each starts with its headings. None is empty. */
    public static function of(array $view): array
    {
        $failing = array_filter($view['breakers'], static fn(array $breaker): bool => $breaker['failures'] > 0);
        $warmed = array_filter($view['caches'], static fn(array $cache): bool => $cache['warming'] !== null);
        $panels = [
            self::panel(
                ['BREAKER', 'OPEN ON', 'OPENED', 'FAILURES', 'REJECTED'],
                $failing,
                static fn(array $it): array => [
                    $it['node'],
                    "{$it['open']}/" . count($view['hosts']),
                    ...array_map(Units::count(...), [$it['times_opened'], $it['failures'], $it['rejections']]),
                ],
            ),
            self::panel(
                ['CACHE', 'READS/S', 'HITS', 'LOADS/S', 'LOAD P99', 'WRITES/S'],
                $view['caches'],
                self::cache(...),
            ),
            self::panel(['HOT KEY', 'READS/S'], $view['hot_keys'], static fn(array $it): array => [
                $it['key'],
                Units::count($it['rate']),
            ]),
            self::panel(
                ['HOST', 'READS/S', 'HITS', 'MEMORY', 'EVICT/S', 'LISTENER', 'GAPS'],
                $view['hosts'],
                self::host(...),
            ),
            self::panel(['SLOWEST LOAD', 'TOOK'], $view['slowest_loads'], static fn(array $it): array => [
                $it['prefix'] . $it['key'],
                Units::seconds($it['seconds']),
            ]),
            self::panel(['LARGEST VALUE', 'SIZE'], $view['largest_keys'], static fn(array $it): array => [
                $it['prefix'] . $it['key'],
                Units::bytes($it['bytes']),
            ]),
            self::panel(['SLOWEST REDIS CALL', 'TOOK'], $view['slowest_calls'], static fn(array $it): array => [
                "{$it['command']} {$it['key']}",
                Units::seconds($it['seconds']),
            ]),
            self::panel(['WARMING', 'DONE', 'OF', 'FAILED RUNS', 'LAST SUCCESS'], $warmed, self::warming(...)),
            self::panel(['SALE', 'REMAINING', 'HELD', 'CONFIRMED'], $view['sales'], static fn(array $it): array => [
                $it['name'],
                ...array_map(strval(...), [$it['remaining'], $it['held'], $it['confirmed']]),
            ]),
            self::panel(['GAUGE', 'VALUE'], $view['gauges'], static fn(array $it): array => [
                implode(' ', [$it['name'], ...array_values($it['labels'])]),
                str_ends_with($it['name'], '_timestamp_seconds') ? self::ago($it['value']) : Units::count($it['value']),
            ]),
        ];
        return array_values(array_filter($panels, static fn(array $rows): bool => count($rows) > 1));
    }

    /**
     * @param list<string> $headings
     * @param callable(array): list<string> $row
     * @return non-empty-list<list<string>>
     */
    private static function panel(array $headings, array $items, callable $row): array
    {
        return [$headings, ...array_map($row, array_values($items))];
    }

    /** @return list<string> */
    private static function cache(array $cache): array
    {
        return [
            $cache['prefix'] === '' ? '(no prefix)' : $cache['prefix'],
            Units::count($cache['reads_per_second']),
            Units::share($cache['hit_rate']),
            Units::count($cache['rates']['loads'] ?? null),
            Units::seconds($cache['load_seconds']['p99']),
            Units::count($cache['rates']['writes'] ?? null),
        ];
    }

    /** @return list<string> */
    private static function host(array $host): array
    {
        $silence = $host['age'] > Fleet::SILENT ? ', silent for ' . Units::seconds($host['age']) : '';
        return [
            "{$host['name']} " . substr($host['id'], 0, 4) . $silence,
            Units::count($host['reads_per_second']),
            Units::share($host['hit_rate']),
            Units::share($host['memory']['used'] / max(1, $host['memory']['capacity'])),
            Units::count($host['evictions_per_second']),
            $host['listener']['mode'] ?? '-',
            Units::count($host['listener']['gaps'] ?? null),
        ];
    }

    /** @return list<string> */
    private static function warming(array $cache): array
    {
        $runs = $cache['warming'];
        $counts = array_map(Units::count(...), [$runs['done'], $runs['expected'], $runs['failed']]);
        return [$cache['prefix'], ...$counts, self::ago($runs['last_success'])];
    }

    private static function ago(?float $time): string
    {
        return $time === null ? 'never' : Units::seconds(max(1, round(microtime(true) - $time))) . ' ago';
    }
}
