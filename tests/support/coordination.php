<?php

declare(strict_types=1);

// How a test and its child processes meet: through files in a folder of the test's own.

/** A path in the test's folder, which is removed when the run ends. */
function scratch(string $name = ''): string
{
    $folder = getenv('PREHEAT_TEST_SCRATCH');
    if ($folder === false) {
        $folder = sys_get_temp_dir() . '/t' . bin2hex(random_bytes(5));
        mkdir($folder);
        putenv("PREHEAT_TEST_SCRATCH={$folder}");
    }
    return rtrim("{$folder}/{$name}", '/');
}

/** No reader sees it half written. */
function replaceFile(string $path, string $text): void
{
    file_put_contents("{$path}.new", $text);
    rename("{$path}.new", $path);
}

/** Seconds on a monotonic clock that all processes share. */
function now(): float
{
    return hrtime(true) / 1e9;
}

/** Sleeps at least this long. It is for letting a lifetime pass; to wait for an event, use eventually(). */
function pause(float $seconds): void
{
    // preheat and Redis count in whole milliseconds, so a lifetime may end up to one late.
    for ($end = now() + $seconds + 0.001; ($left = $end - now()) > 0;) {
        usleep((int) ceil($left * 1e6));
    }
}

/** Notes that an event has happened once more, for every process of the test to see. */
function mark(string $event): void
{
    file_put_contents(scratch('mark-' . rawurlencode($event)), '.', FILE_APPEND);
}

function marks(string $event): int
{
    $file = scratch('mark-' . rawurlencode($event));
    clearstatcache();
    return is_file($file) ? filesize($file) : 0;
}

function awaitMark(string $event, int $times = 1): void
{
    eventually(static fn(): bool => marks($event) >= $times, "'{$event}' to happen {$times} time(s)");
}

/** Returns once this many processes have come here. */
function barrier(string $name, int $processes): void
{
    mark($name);
    awaitMark($name, $processes);
}

/** Runs the closure in a fork, which shares the test's memory segment as a worker of the same host does. */
function spawn(Closure $work, mixed ...$arguments): Child
{
    return Child::fork($work, $arguments);
}

/** @return list<Child> each is given its number, from 0 */
function spawnMany(int $count, Closure $work): array
{
    return array_map(static fn(int $number): Child => spawn($work, $number), range(0, $count - 1));
}

/** @param array<Child> $children */
function results(array $children): array
{
    return array_map(static fn(Child $child): mixed => $child->result(), $children);
}

/** What the test's processes have written to PHP's error log. */
function logged(): string
{
    return is_file(scratch('php.log')) ? file_get_contents(scratch('php.log')) : '';
}

/** Runs when this process ends, but not when a fork of it does. */
function atExit(Closure $cleanUp): void
{
    $owner = getmypid();
    register_shutdown_function(static fn(): mixed => getmypid() === $owner ? $cleanUp() : null);
}

/** The memory that this process has in RAM and shares with no other, in bytes. */
function privateMemory(): int
{
    preg_match('/^RssAnon:\s+(\d+)/m', file_get_contents('/proc/self/status'), $match);
    return 1024 * (int) $match[1];
}
