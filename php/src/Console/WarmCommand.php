<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Config;
use Preheat\StoppedException;
use Preheat\Warmer;
use Preheat\Warming\Totals;
use Preheat\WarmReport;

final class WarmCommand extends Command
{
    public const NAME = 'warm';
    public const DESCRIPTION = 'Load keys into the cache: hot ones, a list, a source, or those of an access log';

    protected function configure(): void
    {
        KeyOptions::define($this);
        $this
            ->addFlag('force', 'Reload keys that are fresh too')
            ->addValue('min-ttl', 'Reload keys that have under this many seconds left', 0)
            ->addFlag('dry-run', 'Count the keys that would be loaded, and load none')
            ->setHelp(<<<'HELP'
                Gives the keys that are missing to the loaders of the config's warmer.

                  %command.full_name% --hot --top 5000 --min-ttl 600
                  %command.full_name% sales.csv --column id --key 'product_$1'
                  %command.full_name% --from-log access.log.gz --match '#^/product/(\d+)#' --key 'product_$1'
                HELP);
    }

    protected function perform(Invocation $call): ExitCode
    {
        $warmer = $call->config()->warmer ?? throw Config::lacks('warmer');
        $keys = KeyOptions::keys($call);
        [$totals, $isInterrupted] = self::warm($call, $warmer, $keys);
        array_map($call->note(...), $totals->errors);
        if ($totals->unmatched > 0) {
            $call->note("keys that match no loader's pattern: {$totals->unmatched}");
        }
        if ($totals->keys() === 0 && !$isInterrupted) {
            $call->note('there were no keys to warm');
        }
        $isDry = $call->flag('dry-run');
        $extra = ['unreadable' => $keys->unreadable(), 'dryRun' => $isDry, 'interrupted' => $isInterrupted];
        $summary = $totals->summary($isDry ? 'to load' : 'warmed');
        $call->result((array) $totals + $extra, $isInterrupted ? "interrupted: {$summary}" : $summary);
        return match (true) {
            $isInterrupted => ExitCode::Interrupted,
            $totals->isSuccess() && $keys->isComplete() => ExitCode::Success,
            default => ExitCode::Failure,
        };
    }

    /** @return array{Totals, bool} and whether it was interrupted */
    private static function warm(Invocation $call, Warmer $warmer, KeyOptions $keys): array
    {
        $progress = new Progress($call, Progress::isShown($call) ? $keys->total() : null);
        $totals = new Totals();
        $afterBatch = static function (WarmReport $report) use ($call, $warmer, $progress, &$totals): void {
            $totals = (new Totals())->plus($report);
            $progress->advanceTo($totals->keys());
            if ($totals->failed > 0 && ($totals->failed + $totals->unmatched) === $totals->keys()) {
                // Throws if the cause is that Redis is away, rather than retry every batch in vain.
                $warmer->coverage([self::NAME]);
            }
            $call->stop->throwIfRequested();
        };
        try {
            $minTtl = (float) $call->float('min-ttl');
            $report = $warmer->warm($keys, $call->flag('force'), $minTtl, $afterBatch, $call->flag('dry-run'));
            return [(new Totals())->plus($report), false];
        } catch (StoppedException) {
            return [$totals, true];
        } finally {
            $progress->finish();
        }
    }
}
