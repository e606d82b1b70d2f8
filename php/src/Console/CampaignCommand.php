<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\CampaignClock;

final class CampaignCommand extends Command
{
    public const NAME = 'campaign';
    public const DESCRIPTION = 'Tick the campaigns of the config, and show the state of each';

    private const HEADERS = ['Campaign', 'Phase', 'Stock', 'Remaining', 'Held', 'Confirmed', 'Did', 'Due in', 'Error'];

    protected function configure(): void
    {
        $this
            ->addFlag('watch', 'Keep running, and tick whenever a campaign is due')
            ->addValue('interval', 'With --watch, the most seconds between looks for new campaigns', 10)
            ->addFlag('dry-run', 'Only show the states');
    }

    protected function perform(Invocation $call): ExitCode
    {
        $clock = new CampaignClock($call->config()->campaigns(...));
        $isDry = $call->flag('dry-run');
        if (!$call->flag('watch')) {
            $states = $clock->tick($isDry);
            self::show($call, $states);
            return match (true) {
                array_column($states, 'unreachable') !== [] => ExitCode::Unreachable,
                array_filter(array_column($states, 'error'), is_string(...)) !== [] => ExitCode::Failure,
                default => ExitCode::Success,
            };
        }
        $shown = null;
        $showChanges = static function (array $states) use ($call, &$shown): void {
            /** @var list<array> $states */
            $withoutDueIn = array_map(static fn(array $state): array => self::row(['dueIn' => null] + $state), $states);
            if ($withoutDueIn !== $shown) {
                self::show($call, $states);
            }
            $shown = $withoutDueIn;
        };
        $clock->run($call->stop, $showChanges, $call->fail(...), (float) $call->float('interval'), $isDry);
        return ExitCode::Success;
    }

    /** @param list<array> $states */
    private static function show(Invocation $call, array $states): void
    {
        $call->result(['campaigns' => $states]);
        $call->table(self::HEADERS, array_map(self::row(...), $states));
    }

    /** @return list<string|int|null> */
    private static function row(array $state): array
    {
        return [
            $state['name'],
            $state['phase']->name ?? null,
            $state['stock'] ?? null,
            $state['remaining'] ?? null,
            $state['held'] ?? null,
            $state['confirmed'] ?? null,
            implode(', ', $state['done'] ?? []),
            isset($state['dueIn']) ? sprintf('%.1f s', $state['dueIn']) : null,
            $state['error'],
        ];
    }
}
