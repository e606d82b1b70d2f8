<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Messaging\DeadLetter;
use Preheat\Messaging\DeadLetters;
use Preheat\Queue\Batch;
use Preheat\Queue\WorkQueue;
use ValueError;

final class DeadLettersCommand extends Command
{
    public const NAME = 'dead-letters';
    public const DESCRIPTION = 'List, requeue or discard the batches that failed, or the messages that a listener set aside';

    private const SHOWN_BYTES = 80;

    protected function configure(): void
    {
        $this
            ->addValue('listener', "Those of this listener, instead of the queue's")
            ->addValue('job', 'Only the batches of this job')
            ->addFlag('requeue', "Put the batches back on the queue, or apply a listener's messages again")
            ->addValue('priority', 'With --requeue: high, normal or low', 'normal')
            ->addFlag('discard', 'Delete them')
            ->addValue('limit', 'The most to list', 100)
            ->addFlag('dry-run', 'Only list them');
    }

    protected function perform(Invocation $call): ExitCode
    {
        [$name, $job] = [$call->string('listener'), $call->string('job')];
        if ($call->flag('requeue') && $call->flag('discard') || isset($name, $job)) {
            throw new ValueError('--requeue does not go with --discard, nor --job with --listener');
        }
        $owner = $name === null ? $call->queue() : $call->config()->listener($name);
        $letters = $owner->deadLetters();
        $isChosen = static fn(DeadLetter $letter): bool => (
            $job === null
            || Batch::tryFrom($letter->message)?->job === $job
        );
        if ($call->flag('dry-run') || !$call->flag('requeue') && !$call->flag('discard')) {
            self::show($call, $letters, $isChosen, $job !== null);
            return ExitCode::Success;
        }
        [$verb, $count] = match (true) {
            $call->flag('discard') => ['discarded', $letters->sift($isChosen)],
            $owner instanceof WorkQueue => ['requeued', $owner->requeue($job, EnqueueCommand::priority($call))],
            default => ['applied', $owner->retry()],
        };
        $left = count($letters);
        $call->result([$verb => $count, 'left' => $left], "{$count} {$verb}, {$left} left");
        return $verb === 'applied' && $left > 0 ? ExitCode::Failure : ExitCode::Success;
    }

    /** @param callable(DeadLetter): bool $isChosen */
    private static function show(Invocation $call, DeadLetters $letters, callable $isChosen, bool $isFiltered): void
    {
        $limit = (int) $call->int('limit');
        /** @var list<DeadLetter> $chosen */
        $chosen = [];
        $collect = static function (DeadLetter $letter) use ($isChosen, $limit, &$chosen): bool {
            count($chosen) < $limit && $isChosen($letter) && array_push($chosen, $letter);
            return false;
        };
        $total = count($letters);
        $letters->sift($collect, $isFiltered ? $total : $limit);
        $fields = array_map(self::fields(...), $chosen);
        $call->result(['total' => $total, 'letters' => $fields], "dead letters: {$total}");
        $chosen === [] || $call->table(['At', 'Message', 'Reason'], array_map(self::row(...), $chosen));
    }

    private static function fields(DeadLetter $letter): array
    {
        $batch = Batch::tryFrom($letter->message);
        $content = $batch === null ? ['message' => $letter->message] : (array) $batch;
        return ['at' => $letter->at, 'reason' => $letter->reason, ...$content];
    }

    /** @return list<string> */
    private static function row(DeadLetter $letter): array
    {
        $keys = Batch::tryFrom($letter->message)?->keys;
        $text = $keys === null ? $letter->message : count($keys) . ' keys: ' . implode(' ', $keys);
        $excerpt = substr($text, 0, self::SHOWN_BYTES) . (strlen($text) > self::SHOWN_BYTES ? '...' : '');
        return [date('c', (int) $letter->at), $excerpt, $letter->reason];
    }
}
