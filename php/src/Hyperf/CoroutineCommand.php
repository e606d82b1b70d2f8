<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Hyperf\Coroutine\Coroutine;
use Preheat\Console\Command as PreheatCommand;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\OutputInterface;

use function Hyperf\Coroutine\run;
use function Hyperf\Support\swoole_hook_flags;

/**
 * Runs one of preheat's commands in a coroutine, as Hyperf does its own, so that loaders can use pools and parallel().
 *
 * @internal
 */
final class CoroutineCommand extends Command
{
    public function __construct(
        private readonly PreheatCommand $command,
    ) {
        parent::__construct($command->getName());
        $this->setDescription($command->getDescription())->setHelp($command->getHelp());
        $this->setDefinition($command->getDefinition());
    }

    protected function execute(InputInterface $input, OutputInterface $output): int
    {
        $this->command->setApplication($this->getApplication());
        if (Coroutine::inCoroutine()) {
            // As when a crontab job calls it in a worker.
            $this->command->takesSignals = false;
            return $this->command->run($input, $output);
        }
        $status = self::FAILURE;
        run(function () use ($input, $output, &$status): void {
            try {
                $status = $this->command->run($input, $output);
            } finally {
                EventLoop::end();
            }
        }, swoole_hook_flags());
        return $status;
    }
}
