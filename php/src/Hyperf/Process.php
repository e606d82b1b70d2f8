<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Closure;
use Hyperf\Contract\ConfigInterface;
use Hyperf\Engine\Channel;
use Hyperf\Process\AbstractProcess;
use Hyperf\Process\Handler\ProcessStopHandler;
use Hyperf\Process\ProcessManager;
use Preheat\Stop;
use Psr\Container\ContainerInterface;

/** Runs an event consumer or a queue worker beside the server. When the server stops, it first finishes its batch. */
final class Process extends AbstractProcess
{
    private readonly Log $log;

    /** @param Closure(Stop, callable(string): mixed): mixed $work */
    public function __construct(
        ContainerInterface $container,
        public string $name,
        private readonly Closure $work,
    ) {
        parent::__construct($container);
        $this->log = $container->get(Log::class);
    }

    public function handle(): void
    {
        $stop = new Stop();
        $timer = EventLoop::stopOnExit($stop, ProcessManager::isRunning(...));
        $work = fn(): mixed => ($this->work)($stop, fn(string $line) => $this->log->warn("{$this->name}: {$line}"));
        try {
            $this->hyperfHandlesSignals() ? $work() : $stop->onSignals($work);
        } finally {
            $timer->clearAll();
        }
        // Hyperf pauses before it lets a process end, to slow down a crash loop. This is no crash.
        $this->restartInterval = 0;
    }

    /** Nothing is sent to this process, and Hyperf's reader would hold up its end by ten seconds. */
    protected function listen(Channel $quit): void {}

    /** Whether SIGTERM is Hyperf's to handle: in a coroutine-style server, or with hyperf/signal's handler for processes. */
    private function hyperfHandlesSignals(): bool
    {
        $handlers = (array) $this->container->get(ConfigInterface::class)->get('signal.handlers', []);
        $hasStopHandler = in_array(ProcessStopHandler::class, [...$handlers, ...array_keys($handlers)], true);
        return $this->process === null || $hasStopHandler;
    }
}
