<?php

declare(strict_types=1);

/** Another machine: PHP processes that share a memory segment with each other, and not with the test. */
final class Host
{
    /** @var array<string, string|int> give these to Fpm or Process::php() to put that on this host too */
    public readonly array $ini;

    public function __construct(array $ini = [])
    {
        $segment = scratch('segment-' . bin2hex(random_bytes(4)));
        $this->ini = $ini + ['preheat.shm_path' => $segment];
        atExit(static fn(): array => array_map(unlink(...), glob("{$segment}*")));
    }

    /**
     * Runs the closure in a new PHP process. It gets copies of its arguments and captured variables,
     * its file's imports and the support code, but no function or class that the test declares.
     */
    public function spawn(Closure $work, mixed ...$arguments): Child
    {
        $source = new ClosureSource($work);
        $script = $source->script(
            $arguments,
            "\\Child::perform({$source->code()}, \$__arguments, __FILE__ . '.outcome');",
        );
        touch("{$script}.outcome");
        $process = new Process([...Process::php($this->ini), $script]);
        return new Child($process->pid, "{$script}.outcome", $process);
    }

    /** The same, waiting for its result. */
    public function run(Closure $work, mixed ...$arguments): mixed
    {
        return $this->spawn($work, ...$arguments)->result();
    }
}
