<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Metrics;
use Preheat\Monitor\Units;
use Symfony\Component\Console\Input\InputArgument;

final class InspectCommand extends Command
{
    public const NAME = 'inspect';
    public const DESCRIPTION = 'Show where a key is cached, with its size, age, TTL, tags, lease and score';

    protected function configure(): void
    {
        $this->addArgument('key', InputArgument::REQUIRED, "The key, without the cache's prefix");
        $this->addFlag('escaped', 'Read \xNN and a doubled backslash in the key as top prints them');
    }

    protected function perform(Invocation $call): ExitCode
    {
        $key = (string) $call->input->getArgument('key');
        $found = Metrics::inspect($call->cache(), $call->flag('escaped') ? stripcslashes($key) : $key);
        $found['score'] ??= $call->config()->tracker?->score($found['key']);
        $fields = [
            'key' => $found['full_key'],
            'node' => $found['node'],
            'cached in' => self::places($found),
            ...($found['entry'] === null ? [] : self::entry($found['entry'])),
            'lease' => self::lease($found['lease']),
            'score' => $found['score'] === null ? null : (string) round($found['score'], 2),
        ];
        $known = array_filter($fields, is_string(...));
        $line = static fn(string $name, string $value): string => str_pad($name, 11) . $value;
        $call->result($found, ...array_map($line, array_keys($known), $known));
        return $found['entry'] === null ? ExitCode::Failure : ExitCode::Success;
    }

    private static function places(array $found): string
    {
        $places = strtr(implode(' and ', $found['levels']), ['shared' => 'shared memory', 'redis' => 'Redis']);
        $remarks = [
            'Redis holds something else under this key' => $found['foreign'],
            'a failed write to it waits to be replayed as a delete' => $found['awaits_replay'],
            "the web server's memory is out of sight without preheat.shm_path" => ini_get('preheat.shm_path') === '',
        ];
        return implode('; ', [$places ?: 'nowhere', ...array_keys(array_filter($remarks))]);
    }

    private static function entry(array $entry): array
    {
        $tag = static fn(array $tag): string => $tag['name'] . ($tag['invalidated'] ? ' (invalidated)' : '');
        $grace = $entry['expires_in'] > $entry['ttl'] ? ', gone in ' . Units::seconds($entry['expires_in']) : '';
        return [
            'state' => $entry['state'] . ($entry['null'] ? ', a remembered null' : ''),
            'size' => Units::bytes($entry['bytes']),
            'age' => $entry['age'] === null ? 'unknown' : Units::seconds($entry['age']),
            'ttl' => Units::seconds($entry['ttl']) . $grace,
            'tags' => implode(', ', array_map($tag, $entry['tags'])) ?: 'none',
        ];
    }

    private static function lease(?array $lease): string
    {
        $left = Units::seconds($lease['left'] ?? null);
        return match ($lease['state'] ?? null) {
            'loading' => "a load is running; another caller may take over in {$left}",
            'paused' => "the last load failed; the next may start in {$left}",
            'overdue' => 'past its deadline; the next caller to miss takes over',
            default => 'none',
        };
    }
}
