<?php

declare(strict_types=1);

/** A PHP process that stays alive between closures, as a worker does, on the tested library or the released one. */
final class FleetWorker
{
    private readonly string $mailbox;
    private readonly Child $child;
    private int $calls = 0;

    private function __construct(Host $host)
    {
        $mailbox = $this->mailbox = tempnam(scratch(), 'mailbox-');
        $this->child = $host->spawn(static function () use ($mailbox): void {
            for ($call = 1;; $call++) {
                eventually(static fn(): bool => is_link("{$mailbox}-{$call}"), 'a call', 600);
                $value = (static fn(): mixed => require readlink("{$mailbox}-{$call}"))();
                file_put_contents($mailbox, serialize($value));
                mark(basename($mailbox));
            }
        });
    }

    /** On the library under test. */
    public static function current(array $ini = []): self
    {
        return new self(new Host($ini));
    }

    /** On the library that PREHEAT_RELEASED names. */
    public static function released(array $ini = []): self
    {
        $library = realpath(getenv('PREHEAT_RELEASED'));
        check($library !== false, 'PREHEAT_RELEASED is the absolute path of a library');
        $settings = preg_replace('/^extension=".*preheat\.so"\n/m', '', file_get_contents(php_ini_loaded_file()));
        file_put_contents(scratch('released.ini'), "{$settings}extension=\"{$library}\"\n");
        $own = getenv('PHPRC');
        putenv('PHPRC=' . scratch('released.ini'));
        $worker = new self(new Host($ini));
        putenv("PHPRC={$own}");
        contains($library, $worker->run(static fn(): string => file_get_contents('/proc/self/maps')));
        return $worker;
    }

    /** Like Host::run(). A closure that throws ends the worker. */
    public function run(Closure $work): mixed
    {
        $this->start($work);
        return $this->result();
    }

    /** The same without waiting. Call result() before starting another. */
    public function start(Closure $work): void
    {
        $source = new ClosureSource($work);
        $this->calls++;
        symlink($source->script([], "return ({$source->code()})();"), "{$this->mailbox}-{$this->calls}");
    }

    public function result(): mixed
    {
        $hasAnswered = fn(): bool => marks(basename($this->mailbox)) === $this->calls;
        eventually(
            fn(): bool => $hasAnswered() || !$this->child->isRunning(),
            "the answer to call {$this->calls}",
            120,
        );
        return $hasAnswered() ? unserialize(file_get_contents($this->mailbox)) : $this->child->result();
    }

    public function kill(): void
    {
        $this->child->kill();
    }
}
