<?php

declare(strict_types=1);

/** A PHP-FPM master with one pool. It is a host of its own, unless it is given a Host's settings. */
final class Fpm
{
    private function __construct(
        public readonly int $port,
        public readonly Process $master,
    ) {}

    /**
     * @param array<string, string|int> $ini
     * @param list<string> $pool lines of the pool's configuration, such as 'pm.max_requests = 3'
     * @param list<string> $under a command that runs the master, such as valgrind
     */
    public static function start(int $workers = 1, array $ini = [], array $pool = [], array $under = []): self
    {
        $port = Port::claim();
        $config = scratch("fpm-{$port}.conf");
        $global = ['[global]', 'error_log = /proc/self/fd/2', '[test]', "listen = 127.0.0.1:{$port}"];
        $defaults = ['pm = static', "pm.max_children = {$workers}", 'clear_env = no', 'catch_workers_output = yes'];
        file_put_contents($config, implode("\n", [...$global, ...$defaults, ...$pool]));
        $binary = self::binary() ?? throw new RuntimeException('This PHP has no FPM; PREHEAT_FPM can name its binary');
        $php = Process::php($ini + ['log_errors' => 1, 'error_log' => scratch('php.log')], $binary);
        $master = new Process([...$under, ...$php, '-F', '-O', '-R', '-y', $config], stopSignal: SIGTERM);
        $master->awaitOutput('ready to handle connections');
        return new self($port, $master);
    }

    public static function binary(): ?string
    {
        $beside = dirname(PHP_BINARY, 2) . '/sbin/php-fpm';
        $candidates = [(string) getenv('PREHEAT_FPM'), $beside . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION, $beside];
        return array_values(array_filter($candidates, is_executable(...)))[0] ?? null;
    }

    /** Requests a script and returns the response's body. */
    public function get(string $script, array $query = []): string
    {
        return $this->send($script, $query)->body();
    }

    /** Starts a request without waiting for it. */
    public function send(string $script, array $query = []): FastCgiRequest
    {
        return new FastCgiRequest($this->port, $script, $query);
    }

    /** Runs the closure as a request and returns its result. It travels as in Host::spawn(). */
    public function run(Closure $work, mixed ...$arguments): mixed
    {
        $body = $this->get($this->page($work, ...$arguments));
        check(str_starts_with($body, 'a:1:{'), "the request returned, and printed nothing:\n{$body}");
        return unserialize($body)[0];
    }

    /** Writes the closure as a script for get() and send(). The page prints `serialize([$result])`. */
    public function page(Closure $work, mixed ...$arguments): string
    {
        $source = new ClosureSource($work);
        return $source->script($arguments, "echo serialize([({$source->code()})(...\$__arguments)]);");
    }

    public function stop(): void
    {
        $this->master->stop();
    }
}
