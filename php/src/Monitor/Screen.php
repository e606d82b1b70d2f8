<?php

declare(strict_types=1);

namespace Preheat\Monitor;

/** Draws the views of a Fleet for a terminal of any size, and remembers enough of them for sparklines. */
final class Screen
{
    public const NOBODY = 'No host has published in the last 10 s. `preheat doctor` may say why.';

    private const MOST_HISTORY = 400;
    private const TWO_COLUMNS = 130;
    private const GUTTER = 4;
    private const LEVELS = ['worker' => 'worker_hits', 'shared' => 'shared_hits', 'redis' => 'remote_hits'];

    /** @var list<?array> The fleet's rates, oldest first. */
    private array $history = [];

    public function __construct(
        private readonly bool $isStyled = false,
    ) {}

    /** Adds a frame to the sparklines. Null leaves a gap. */
    public function remember(?array $view): void
    {
        $rates = isset($view['rates']) ? (array) $view['rates'] : null;
        if ($rates !== null || $this->history !== []) {
            $this->history = [...array_slice($this->history, -self::MOST_HISTORY), $rates];
        }
    }

    /** @return list<string> No more than `$height` lines, none wider than `$width`. */
    public function draw(array $view, int $width, int $height, ?string $trouble = null): array
    {
        $hosts = count($view['hosts']);
        $reads = Units::count($view['reads_per_second']);
        $title = "preheat  {$hosts} host" . ($hosts === 1 ? '' : 's') . "  {$reads} reads/s  " . date('H:i:s');
        $notice = $trouble ?? ($hosts === 0 ? self::NOBODY : null);
        $lines = [
            $this->styled('1', Columns::fit($title, $width)),
            ...($notice === null ? [] : [$this->styled('1;31', Columns::fit($notice, $width))]),
            ...$this->trends($view, $width),
            ...array_map(static fn(string $line): string => Columns::fit($line, $width), self::summary($view)),
        ];
        $panels = $this->panels(Panels::of($view), $width, $height - count($lines));
        return array_map(rtrim(...), array_slice([...$lines, ...$panels], 0, $height));
    }

    /** @return list<string> */
    private function trends(array $view, int $width): array
    {
        $trend = function (string $name, string $figure, callable $of, float $bottom) use ($width): string {
            $sparkline = Columns::sparkline(array_map($of, $this->history), $width - 17, $bottom, 1);
            return Columns::fit(sprintf('%-9s%6s  %s', $name, $figure, $sparkline), $width);
        };
        $lines = [];
        foreach (['hits' => 'hits', ...self::LEVELS] as $name => $count) {
            $of = static fn(?array $rates): ?float => Figures::share($rates, $count);
            // A fall of a few points in the hit rate multiplies the loads, so it must show.
            [$name, $bottom] = $name === 'hits' ? [$name, 0.9] : ["  {$name}", 0];
            $lines[] = $trend($name, Units::share($of($view['rates'])), $of, $bottom);
        }
        $of = static fn(?array $rates): ?float => $rates['loads'] ?? null;
        return [...$lines, $trend('loads/s', Units::count($of($view['rates'])), $of, 0)];
    }

    /** @return list<string> */
    private static function summary(array $view): array
    {
        $rate = static fn(string $name): string => Units::count($view['rates'][$name] ?? null);
        $spread = static fn(array $at): string => implode(' / ', array_map(Units::seconds(...), $at));
        $open = count(array_filter(array_column($view['breakers'], 'open')));
        return [
            "a second: waits {$rate('lease_waits')}  stale {$rate('stale_serves')}  shed {$rate('loads_shed')}"
                . "  load errors {$rate('load_errors')}  store errors {$rate('errors')}",
            "p50 / p99: load {$spread($view['load_seconds'])}  redis {$spread($view['redis_seconds'])}"
                . "  open breakers {$open}",
        ];
    }

    /**
     * @param list<non-empty-list<list<string>>> $panels
     * @return list<string>
     */
    private function panels(array $panels, int $width, int $height): array
    {
        if ($width < self::TWO_COLUMNS) {
            return $this->stack($panels, $width, $height);
        }
        $half = intdiv($width - self::GUTTER, 2);
        $sides = [[], []];
        foreach ($panels as $number => $panel) {
            $sides[$number % 2][] = $panel;
        }
        [$left, $right] = array_map(fn(array $side): array => $this->stack($side, $half, $height), $sides);
        $join = static fn(?string $left, ?string $right): string => (
            ($left ?: str_repeat(' ', $half)) . str_repeat(' ', self::GUTTER) . $right
        );
        return array_values(array_map($join, $left, $right));
    }

    /**
     * @param list<non-empty-list<list<string>>> $panels
     * @return list<string>
     */
    private function stack(array $panels, int $width, int $height): array
    {
        $lines = [];
        foreach (self::allotLines($panels, $height) as $number => $length) {
            [$headings, $all] = [$panels[$number][0], count($panels[$number])];
            $headings[0] .= $length < $all ? sprintf(' (%d of %d)', $length - 1, $all - 1) : '';
            $table = Columns::table([$headings, ...array_slice($panels[$number], 1, $length - 1)], $width);
            array_push($lines, '', $this->styled('7', $table[0]), ...array_slice($table, 1));
        }
        return $lines;
    }

    /**
     * As many panels as can have two rows, which then share the rest of the height a row at a time.
     *
     * @param list<non-empty-list<list<string>>> $panels
     * @return array<int, int> The lines of each, with its headings.
     */
    private static function allotLines(array $panels, int $height): array
    {
        $shown = [];
        foreach ($panels as $number => $rows) {
            $least = min(3, count($rows));
            if ($height <= $least) {
                break;
            }
            $shown[$number] = $least;
            $height -= $least + 1;
        }
        do {
            $before = $height;
            foreach ($shown as $number => $length) {
                $grows = (int) ($height > 0 && $length < count($panels[$number]));
                $shown[$number] += $grows;
                $height -= $grows;
            }
        } while ($height < $before);
        return $shown;
    }

    private function styled(string $style, string $text): string
    {
        return $this->isStyled ? "\e[{$style}m{$text}\e[0m" : $text;
    }
}
