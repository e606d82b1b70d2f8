<?php

declare(strict_types=1);

// For --SKIPIF-- sections.

function skip(string $reason): never
{
    exit("skip {$reason}");
}

function needsRedis(): void
{
    if (dsn() === null) {
        skip('shared memory alone has no Redis');
    }
}

function needsLocalLevels(): void
{
    if (backend() === 'remote') {
        skip('local: false has no local levels');
    }
}

function needsFpm(): void
{
    if (Fpm::binary() === null) {
        skip('this PHP has no FPM; PREHEAT_FPM can name its binary');
    }
}

function needsEmbeddedPhp(): void
{
    if (EmbeddedPhp::library() === null) {
        skip('this PHP has no library to embed');
    }
}

function needsThreads(): void
{
    if (!PHP_ZTS) {
        skip('this PHP is not thread-safe (ZTS)');
    }
    needsEmbeddedPhp();
}

function needsMusl(): void
{
    if (!preg_match('~/(ld-musl-|libc\.so$)~m', file_get_contents('/proc/self/maps'))) {
        skip("this PHP's C library is not musl");
    }
}

function needsSwoole(): void
{
    if (!extension_loaded('swoole')) {
        skip('Swoole is not loaded; PREHEAT_SWOOLE can name a swoole.so');
    }
}

/** For something that Debian does not package, found by an environment variable. */
function needsEnv(string $variable, string $meaning): void
{
    if (!getenv($variable)) {
        skip("{$variable} does not name {$meaning}");
    }
}

function needsNativeSpeed(): void
{
    if (getenv('PREHEAT_TEST_VALGRIND')) {
        skip('valgrind distorts the time or memory that this test needs');
    }
}
