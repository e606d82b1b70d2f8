<?php

declare(strict_types=1);

use Preheat\Cache;

/** A read that needs several times memory_limit. */
final class Exhaustion
{
    public const ERROR = 'Allowed memory size of';

    /** Each takes at least 20 MB when it is decoded. Many small values add up only in the batch methods. */
    private const SHAPES = [
        'rows' => ['keys' => 40, 'items' => 1800],
        'strings' => ['keys' => 40, 'items' => 700],
        'objects' => ['keys' => 40, 'items' => 1500],
        'one list of rows' => ['keys' => 1, 'items' => 70_000],
        'one string' => ['keys' => 1, 'items' => 26_000],
        'one list of objects' => ['keys' => 1, 'items' => 50_000],
    ];
    /** Enough for an encoded value, so that memory runs out while it is being built. */
    private const LIMIT = '12M';

    /** @param array<string, mixed> $options for newCache() */
    public function __construct(
        private readonly string $shape,
        private readonly array $options = [],
    ) {}

    /** @return list<array{self, list<string>}> each with the methods to read it by */
    public static function all(): array
    {
        [$many, $one] = [['getMany', 'rememberMany'], ['get', 'remember', 'getMany']];
        return [
            [new self('rows'), $many],
            [new self('strings'), $many],
            [new self('objects'), $many],
            [new self('rows', ['codec' => 'json']), $many],
            [new self('one list of rows'), $one],
            [new self('one string'), $one],
            [new self('one list of objects'), $one],
            [new self('one list of rows', ['codec' => 'json']), $one],
        ];
    }

    /** The same, under keys that the host has never read. Those that it has may be served in place, with no memory. */
    public function unread(): self
    {
        return new self($this->shape, ['prefix' => uniqid('unread', true)] + $this->options);
    }

    /** The name in Redis of the first entry. */
    public function redisKey(): string
    {
        return ($this->options['prefix'] ?? unique(':')) . $this->keys()[0];
    }

    public function name(): string
    {
        return $this->shape . ' ' . json_encode($this->options);
    }

    public function store(): void
    {
        $cache = $this->cache();
        $cache->clear();
        $value = $this->value();
        check($cache->setMany(array_fill_keys($this->keys(), $value) + ['small' => Samples::row(1)]), 'all is stored');
    }

    /** Ends the script, unless the read takes no memory of PHP's. */
    public function read(string $method): void
    {
        $cache = $this->cache();
        $keys = $this->keys();
        $load = static fn(): never => throw new AssertionError('The loader ran');
        register_shutdown_function(static function () use ($cache): void {
            // What the failed read had built may still be allocated.
            ini_set('memory_limit', '1G');
            $error = error_get_last();
            same(Samples::row(1), $cache->get('small'));
            echo "\nShut down after: ", $error['message'] ?? 'no error';
        });
        ini_set('log_errors', '0');
        gc_mem_caches();
        // A low limit makes a worker give back the free chunks that it has kept from earlier requests.
        ini_set('memory_limit', '6M');
        check(ini_set('memory_limit', self::LIMIT) !== false, 'the limit is set');
        match ($method) {
            'get' => $cache->get($keys[0]),
            'getMany' => $cache->getMany($keys),
            'remember' => $cache->remember($keys[0], null, $load),
            'rememberMany' => $cache->rememberMany($keys, null, $load),
        };
    }

    /** Checks what a script that called read() printed. */
    public function assertFatal(string $method, string $output): void
    {
        $what = "{$method} of {$this->name()}";
        same(1, substr_count($output, 'Fatal error: '), "the number of fatal errors from {$what} in\n{$output}\n");
        contains('Shut down after: ' . self::ERROR, $output);
    }

    /** Reads in a process of its own on the host. */
    public function readOn(Host $host, string $method, bool $inCoroutine = false): void
    {
        $trial = $this;
        $source = new ClosureSource(static fn(): mixed => $trial->read($method));
        $runner = $inCoroutine ? 'Swoole\Coroutine::set(["hook_flags" => 0]); Swoole\Coroutine\run' : 'call_user_func';
        $script = $source->script([], "{$runner}({$source->code()});");
        $process = new Process([...Process::php($host->ini), $script]);
        same(255, $process->wait(), "the status after {$method} of {$this->name()} ({$process->output()})");
        $this->assertFatal($method, $process->output());
    }

    /** Checks that every entry is still there, whole. */
    public function verify(): void
    {
        $cache = $this->cache();
        $keys = $this->keys();
        foreach ($keys as $key) {
            check($cache->has($key), "{$key} of {$this->name()} is still stored");
        }
        $read = $cache->remember($keys[0], null, static fn(): string => 'loaded again');
        check(serialize($read) === serialize($this->value()), "{$keys[0]} of {$this->name()} is unchanged");
    }

    private function cache(): Cache
    {
        return newCache(...$this->options);
    }

    private function keys(): array
    {
        return array_map(static fn(int $n): string => "key {$n}", range(1, self::SHAPES[$this->shape]['keys']));
    }

    private function value(): array|string
    {
        $items = self::SHAPES[$this->shape]['items'];
        return match ($this->shape) {
            'rows', 'one list of rows' => array_map(static fn(int $n): array => ['id' => $n], range(1, $items)),
            'strings', 'one string' => str_repeat('kilobyte', 128 * $items),
            default => array_map(static fn(int $n): Carrier => new Carrier(['id' => $n]), range(1, $items)),
        };
    }
}
