<?php

declare(strict_types=1);

/** A pool of one worker, which must survive each request and log nothing. */
final class FpmWorker
{
    private readonly Fpm $fpm;
    private readonly string $pidPage;
    private readonly string $pid;

    public function __construct(array $ini = [])
    {
        $this->fpm = Fpm::start(ini: $ini);
        $this->pidPage = $this->fpm->page(static fn(): int => getmypid());
        $this->pid = $this->fpm->get($this->pidPage);
    }

    /**
     * Runs a static method of the support code, or a method of an object that can be serialized, as a request.
     *
     * @param string $what names the request in a failure
     */
    public function call(string $what, array $method, mixed ...$arguments): mixed
    {
        $page = $this->fpm->page(static fn(): mixed => $method(...$arguments));
        $body = $this->fpm->get($page);
        check(str_starts_with($body, 'a:1:{'), "{$what} returned:\n{$body}\n{$this->fpm->master->output()}");
        same($this->pid, $this->fpm->get($this->pidPage), "the worker after {$what}");
        same('', logged(), "the log after {$what}");
        return unserialize($body)[0];
    }
}
