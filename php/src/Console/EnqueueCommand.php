<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Queue\Priority;
use ValueError;

final class EnqueueCommand extends Command
{
    public const NAME = 'enqueue';
    public const DESCRIPTION = 'Put keys on the queue, for workers on any host to warm';

    protected function configure(): void
    {
        KeyOptions::define($this);
        $this
            ->addValue('priority', 'high, normal or low', 'normal')
            ->addFlag('force', 'Reload keys that are fresh too')
            ->addValue('min-ttl', 'Reload keys that have under this many seconds left', 0)
            ->addFlag('wait', 'Show progress until the workers have finished the job')
            ->addFlag('dry-run', 'Count the keys and batches, and send none')
            ->setHelp(<<<'HELP'
                Makes a job of the keys, and prints its id. `work` warms them, and `jobs` shows how far it is.

                  %command.full_name% --source catalogue --priority low
                  %command.full_name% --hot --top 50000 --min-ttl 600 --priority high --wait
                HELP);
    }

    protected function perform(Invocation $call): ExitCode
    {
        $queue = $call->queue();
        $priority = self::priority($call);
        $force = $call->flag('force');
        $minTtl = (float) $call->float('min-ttl');
        $keys = KeyOptions::keys($call);
        if ($call->flag('dry-run')) {
            $count = iterator_count($keys);
            $batches = (int) ceil($count / $queue->batchSize);
            $line = "{$count} keys in {$batches} batches to send";
            $call->result(['keys' => $count, 'batches' => $batches, 'dryRun' => true], $line);
            return $keys->isComplete() ? ExitCode::Success : ExitCode::Failure;
        }
        $progress = new Progress($call, Progress::isShown($call) ? $keys->total() : null);
        $job = $progress->during(
            static fn(callable $advance): object => $queue->enqueue($keys, $priority, $force, $minTtl, $advance),
        );
        $line = "job {$job->id}: {$job->keys} keys in {$job->batches} batches";
        $call->flag('wait') ? $call->note($line) : $call->result($job, $line);
        $code = $call->flag('wait') ? JobsCommand::await($call, $queue, $job->id) : ExitCode::Success;
        return $keys->isComplete() ? $code : ExitCode::Failure;
    }

    public static function priority(Invocation $call): Priority
    {
        $text = (string) $call->string('priority');
        return (
            Priority::tryFrom($text) ?? throw new ValueError("--priority must be high, normal or low, not \"{$text}\"")
        );
    }
}
