<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Config;
use Symfony\Component\Console\Input\InputArgument;
use ValueError;

final class RampCommand extends Command
{
    public const NAME = 'ramp';
    public const DESCRIPTION = 'Show, start or finish the gradual admission of users';

    protected function configure(): void
    {
        $this->addArgument('action', InputArgument::OPTIONAL, 'status, start or finish', 'status');
    }

    protected function perform(Invocation $call): ExitCode
    {
        $ramp = $call->config()->ramp ?? throw Config::lacks('ramp');
        match ($call->input->getArgument('action')) {
            'status' => null,
            'start' => $ramp->start(),
            'finish' => $ramp->finish(),
            default => throw new ValueError('the action must be status, start or finish'),
        };
        $status = $ramp->status();
        $counts = [$status['percent'], $status['seconds'], $status['hits'], $status['misses'], $status['loads']];
        $summary = $status['isRunning']
            ? vsprintf('%s%% admitted for %.0f s: %d hits, %d misses, %d loads', $counts)
            : 'not running, everybody is admitted';
        $call->result(['name' => $ramp->name, ...$status], "{$ramp->name}: {$summary}");
        return ExitCode::Success;
    }
}
