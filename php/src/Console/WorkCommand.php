<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Config;
use Preheat\Queue\Worker;

final class WorkCommand extends Command
{
    public const NAME = 'work';
    public const DESCRIPTION = "Warm the queue's batches, until it is stopped";

    protected function configure(): void
    {
        $this
            ->addFlag('until-empty', 'End when no batch waits')
            ->addFlag('dry-run', 'Only show how many batches wait')
            ->setHelp(
                'Run as many as you like, on any hosts. On SIGTERM it finishes its batch and hands back the rest.',
            );
    }

    protected function perform(Invocation $call): ExitCode
    {
        $queue = $call->queue();
        $worker = new Worker($queue, $call->config()->warmer ?? throw Config::lacks('warmer'));
        if ($call->flag('dry-run')) {
            $status = $queue->status();
            $call->result($status + ['dryRun' => true], JobsCommand::describe($status));
            return ExitCode::Success;
        }
        $totals = $worker->run($call->stop, $call->note(...), $call->flag('until-empty'));
        $call->result($totals, $totals->summary());
        return match (true) {
            !$call->flag('until-empty') => ExitCode::Success,
            $call->stop->isRequested() => ExitCode::Interrupted,
            default => $totals->isSuccess() ? ExitCode::Success : ExitCode::Failure,
        };
    }
}
