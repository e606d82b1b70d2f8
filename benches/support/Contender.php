<?php

declare(strict_types=1);

/** One side of a comparison, in a PHP process with settings and shared memory of its own. It idles between its rounds. */
final class Contender
{
    private readonly Process $process;
    /** @var resource */
    private $channel;

    /** @param Closure $setUp runs there as in Host::spawn(), and returns the closure that measures one round */
    public function __construct(array $ini, Closure $setUp, mixed ...$arguments)
    {
        $address = 'unix://' . scratch(bin2hex(random_bytes(4)));
        $server = stream_socket_server($address);
        $source = new ClosureSource($setUp);
        $autoload = var_export(__DIR__ . '/autoload.php', true);
        $serve = "require {$autoload}; \\Contender::serve('{$address}', {$source->code()}, \$__arguments);";
        $this->process = new Process([...Process::php($ini), $source->script($arguments, $serve)]);
        $this->channel = stream_socket_accept($server, 60);
        stream_set_timeout($this->channel, 300);
        $this->receive();
    }

    /** The contender's side. */
    public static function serve(string $address, Closure $setUp, array $arguments): void
    {
        $channel = stream_socket_client($address);
        stream_set_timeout($channel, 3600);
        $round = $setUp(...$arguments);
        fwrite($channel, "0\n");
        while (fgets($channel) !== false) {
            fwrite($channel, $round() . "\n");
        }
    }

    public function __invoke(): float
    {
        fwrite($this->channel, "\n");
        return $this->receive();
    }

    public function __destruct()
    {
        $this->process->stop();
    }

    private function receive(): float
    {
        $line = fgets($this->channel);
        if ($line === false) {
            throw new RuntimeException("A contender failed:\n{$this->process->output()}");
        }
        return (float) $line;
    }
}
