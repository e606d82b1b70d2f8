<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Queue\JobProgress;
use Preheat\Queue\WorkQueue;
use Symfony\Component\Console\Input\InputArgument;
use ValueError;

final class JobsCommand extends Command
{
    public const NAME = 'jobs';
    public const DESCRIPTION = "Show the queue's depth and the progress of its jobs";

    private const HEADERS = ['Job', 'Enqueued', 'State', 'Keys', 'Batches', 'Dead', 'Outcome'];

    protected function configure(): void
    {
        $this
            ->addArgument('job', InputArgument::OPTIONAL, "One job's id")
            ->addFlag('wait', 'Show the progress of that job until it is finished')
            ->addValue('limit', 'The most jobs to show', 20);
    }

    protected function perform(Invocation $call): ExitCode
    {
        $queue = $call->queue();
        $id = $call->input->getArgument('job');
        if ($id === null) {
            $call->flag('wait') && throw new ValueError("--wait needs a job's id");
            [$status, $jobs] = [$queue->status(), $queue->jobs((int) $call->int('limit'))];
            $call->result($status + ['jobs' => $jobs], self::describe($status));
            $jobs === [] || $call->table(self::HEADERS, array_map(self::row(...), $jobs));
            return ExitCode::Success;
        }
        $job = $queue->job($id) ?? throw new ValueError("the queue \"{$queue->name}\" has no job \"{$id}\"");
        return $call->flag('wait') ? self::await($call, $queue, $id) : self::show($call, $job);
    }

    public static function await(Invocation $call, WorkQueue $queue, string $id): ExitCode
    {
        $job = (new Progress($call))->during(static fn(callable $advance): JobProgress => $queue->await(
            $id,
            $call->stop,
            static fn(JobProgress $job): mixed => $advance($job->totals->keys(), $job->keys),
        ));
        $code = self::show($call, $job);
        return $job->isFinished() ? $code : ExitCode::Interrupted;
    }

    /** @param array{depth: int, deadLetters: int} $status */
    public static function describe(array $status): string
    {
        return "batches in the queue: {$status['depth']}, dead letters: {$status['deadLetters']}";
    }

    private static function show(Invocation $call, JobProgress $job): ExitCode
    {
        $call->result($job);
        $call->table(self::HEADERS, [self::row($job)]);
        return $job->isFinished() && !$job->totals->isSuccess() ? ExitCode::Failure : ExitCode::Success;
    }

    /** @return list<string|int> */
    private static function row(JobProgress $job): array
    {
        return [
            $job->id,
            date('c', (int) $job->createdAt),
            $job->state,
            $job->keys,
            "{$job->doneBatches}/{$job->batches}",
            $job->deadBatches,
            $job->totals->summary(),
        ];
    }
}
