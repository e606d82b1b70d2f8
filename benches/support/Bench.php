<?php

declare(strict_types=1);

/**
 * What a case is given: a way to run contenders in turn, and to add rows to the table.
 *
 * A case is a file that returns `function (Bench $bench): void`. It runs in a process of its own, with APCu, Yac,
 * phpredis, OPcache and the tests' support code loaded. A Contender or an FpmContender has INI settings of its own.
 */
final class Bench
{
    public function __construct(
        public readonly bool $quick,
    ) {}

    /** The size of a job, or a fiftieth of it in a quick run. */
    public function scaled(int $size): int
    {
        return $this->quick ? max(1, intdiv($size, 50)) : $size;
    }

    /**
     * Runs the contenders in turn, so that a change in the machine's speed touches them all.
     *
     * @param array<string, callable(): float> $contenders
     * @return array<string, float> the median of each
     */
    public function rounds(array $contenders, int $rounds = 9): array
    {
        $samples = [];
        for ($round = $this->quick ? 1 : $rounds; $round > 0; $round--) {
            foreach ($contenders as $name => $contender) {
                $samples[$name][] = $contender();
            }
        }
        return array_map(self::percentile(...), $samples);
    }

    /**
     * Adds a row that compares preheat with the fastest of its peers.
     *
     * @param float $ours nanoseconds for one unit of the work
     * @param array<string, float> $peers the same, by name
     */
    public function ratio(string $work, float $ours, array $peers): void
    {
        asort($peers);
        $ratio = reset($peers) / $ours;
        self::row($work, self::time($ours), key($peers) . ': ' . self::time(reset($peers)), self::digits($ratio) . 'x');
    }

    /** Adds a row that is not a ratio of speeds. */
    public function figure(string $work, string $ours, string $against = ''): void
    {
        self::row($work, $ours, $against, '');
    }

    public function skip(string $work, string $reason): void
    {
        self::row($work, 'skipped', $reason, '');
    }

    /** A trace's keys, from the folder that TRACES names. Null if it is not there. */
    public function trace(string $name): ?array
    {
        $file = getenv('TRACES') . "/{$name}.keys.gz";
        return getenv('TRACES') && is_file($file) ? array_map(rtrim(...), gzfile($file)) : null;
    }

    /** Calls `$work` once, and returns the nanoseconds for each of its units. */
    public static function each(int $units, callable $work): float
    {
        $start = hrtime(true);
        $work();
        return (hrtime(true) - $start) / $units;
    }

    /** Waking a client costs Redis three times as much if it is on another core, so that must not vary. */
    public static function pinApart(RedisServer $redis): void
    {
        foreach ([getmypid(), $redis->info('process_id')] as $core => $process) {
            Process::run(['taskset', '--cpu-list', '--pid', (string) $core, (string) $process]);
        }
    }

    /**
     * The nanoseconds of the server's processor time for each call of `$work`, which must succeed.
     *
     * @param Closure(int): mixed $work
     */
    public static function inRedis(RedisServer $redis, int $calls, Closure $work): float
    {
        self::pinApart($redis);
        $used = static function () use ($redis): float {
            preg_match_all('/^used_cpu_(?:sys|user):(.*)\r$/m', $redis->call('INFO', 'cpu'), $seconds);
            return array_sum($seconds[1]);
        };
        $before = $used();
        for ($call = 0; $call < $calls; $call++) {
            check((bool) $work($call), 'the call succeeds');
        }
        return (($used() - $before) * 1e9) / $calls;
    }

    /**
     * Times reads for about `$seconds`, and returns the nanoseconds for one.
     *
     * Every key's whole value is checked before and after. In between only the last of each pass is
     * kept, because comparing a value costs more than some of these reads do.
     *
     * @param array<string, mixed> $values
     * @param Closure(list<string>): mixed $read reads the keys in a loop and returns the last value
     */
    public static function reads(array $values, Closure $read, float $seconds = 0.08): float
    {
        $verify = static function () use ($values, $read): void {
            foreach ($values as $key => $value) {
                same(serialize($value), serialize($read([$key])), $key);
            }
        };
        $verify();
        $keys = array_merge(...array_fill(0, 5, array_keys($values)));
        $read($keys);
        $passes = 0;
        $start = hrtime(true);
        do {
            $last = $read($keys);
            $passes++;
        } while (($spent = hrtime(true) - $start) < ($seconds * 1e9));
        same(serialize(end($values)), serialize($last));
        $verify();
        return $spent / ($passes * count($keys));
    }

    /** Bench::reads() for a store whose `get($key)` gives the value. */
    public static function gets(array $values, object $store): float
    {
        return self::reads($values, static function (array $keys) use ($store): mixed {
            foreach ($keys as $key) {
                $value = $store->get($key);
            }
            return $value;
        });
    }

    /**
     * The numbers that a page printed. Anything else, such as an error or a dead worker's silence, throws.
     *
     * @return list<float>
     */
    public static function numbers(string $body): array
    {
        $words = explode(' ', $body);
        check(array_filter($words, is_numeric(...)) === $words, "the page printed only numbers:\n{$body}");
        return array_map(floatval(...), $words);
    }

    /** @param list<float> $samples */
    public static function percentile(array $samples, float $share = 0.5): float
    {
        sort($samples);
        return $samples[min(count($samples) - 1, (int) (count($samples) * $share))];
    }

    public static function time(float $nanoseconds): string
    {
        return match (true) {
            $nanoseconds < 1e3 => self::digits($nanoseconds) . ' ns',
            $nanoseconds < 1e6 => self::digits($nanoseconds / 1e3) . ' µs',
            default => self::digits($nanoseconds / 1e6) . ' ms',
        };
    }

    private static function digits(float $number): string
    {
        return number_format($number, (int) ($number < 100) + (int) ($number < 10));
    }

    private static function row(string ...$cells): void
    {
        echo '| ', implode(' | ', $cells), " |\n";
    }
}
