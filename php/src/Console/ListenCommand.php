<?php

declare(strict_types=1);

namespace Preheat\Console;

use Preheat\Events\Formats;
use Preheat\Events\Listener;
use Symfony\Component\Console\Input\InputArgument;

final class ListenCommand extends Command
{
    public const NAME = 'listen';
    public const DESCRIPTION = 'Void and reload keys as events and row changes come in, until it is stopped';

    protected function configure(): void
    {
        $this
            ->addArgument('listener', InputArgument::OPTIONAL, 'Its name in the config, if there are several')
            ->addFlag('dry-run', 'Read messages from standard input, one a line, and show what each would do')
            ->setHelp(<<<'HELP'
                Reads simple, canal, Debezium and Maxwell messages from Redis Pub/Sub, a Redis Stream or RabbitMQ.
                `dead-letters --listener NAME` shows the messages that it could not apply.

                  %command.full_name% shop
                  echo '{"type":"product_updated","id":42}' | %command.full_name% shop --dry-run
                HELP);
    }

    protected function perform(Invocation $call): ExitCode
    {
        $listener = $call->config()->listener($call->input->getArgument('listener'));
        if ($call->flag('dry-run')) {
            return self::explain($call, $listener);
        }
        $stats = $listener->run($call->stop, $call->note(...));
        $call->result(
            $stats,
            "{$stats->messages} messages, {$stats->ignored} ignored, {$stats->setAside} set aside: "
            . "{$stats->voided} keys voided, {$stats->reloaded} reloaded, {$stats->tags} tags",
        );
        return ExitCode::Success;
    }

    private static function explain(Invocation $call, Listener $listener): ExitCode
    {
        [$input, $code] = [fopen('php://stdin', 'rb'), ExitCode::Success];
        while (
            !$call->stop->isRequested()
            && ($line = stream_get_line($input, Formats::LARGEST_MESSAGE + 1, "\n")) !== false
        ) {
            $effects = $listener->effectsOf($line);
            $names = ['void' => $effects->void(), 'reload' => $effects->reload(), 'tags' => $effects->tags()];
            $problems = $effects->problem === null ? [] : [$effects->problem];
            $parts = [];
            foreach (array_filter($names + ['set aside' => $problems]) as $action => $some) {
                $parts[] = "{$action}: " . implode(' ', $some);
            }
            $call->result($names + ['problem' => $effects->problem], implode('; ', $parts) ?: 'nothing');
            $code = $effects->problem === null ? $code : ExitCode::Failure;
        }
        return $call->stop->isRequested() ? ExitCode::Interrupted : $code;
    }
}
