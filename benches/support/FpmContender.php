<?php

declare(strict_types=1);

/** A Contender in a PHP-FPM worker. Each round is one request, which sets up again before it measures. */
final class FpmContender
{
    private readonly Fpm $fpm;
    private readonly string $script;

    /** @param Closure $setUp as for Contender */
    public function __construct(array $ini, Closure $setUp, mixed ...$arguments)
    {
        $source = new ClosureSource($setUp);
        $autoload = var_export(__DIR__ . '/autoload.php', true);
        $this->script = $source->script(
            $arguments,
            "require {$autoload}; echo ({$source->code()})(...\$__arguments)();",
        );
        $this->fpm = Fpm::start(ini: $ini);
        // The first request fills the cache and OPcache.
        $this();
    }

    public function __invoke(): float
    {
        return Bench::numbers($this->fpm->get($this->script))[0];
    }

    public function __destruct()
    {
        $this->fpm->stop();
    }
}
