<?php

declare(strict_types=1);

/** One process of thread-safe PHP that serves requests on several threads at once. It is a host of its own. */
final class ThreadedPhp
{
    /** The first keeps worker copies, and the second images. */
    public const SERVER_APIS = ['frankenphp', 'apache2handler'];

    /**
     * Runs the closure as every request, and returns what they printed. It travels as in Host::spawn(), and
     * finds its place in the constants THREAD and REQUEST, which count from 0.
     *
     * @param int $requests in each of the places
     * @param int $threadLife a new thread takes over a place after this many
     * @param list<string> $ini lines for php.ini
     */
    public static function run(
        Closure $request,
        int $threads,
        int $requests = 1,
        int $threadLife = PHP_INT_MAX,
        string $serverApi = 'frankenphp',
        array $ini = [],
    ): string {
        $numbers = array_map(strval(...), [$threads, $requests, $threadLife]);
        $command = [EmbeddedPhp::program('threaded-php'), $serverApi, ...$numbers, OtherPhp::script($request)];
        if (getenv('PREHEAT_TEST_VALGRIND')) {
            // The suppressions come with VALGRIND_OPTS.
            $command = ['env', 'USE_ZEND_ALLOC=0', 'valgrind', '--quiet', '--error-exitcode=99', ...$command];
            $ini[] = 'pcre.jit=0';
        }
        return Process::run($command, ['PHPRC' => OtherPhp::ini(...$ini)], 170);
    }
}
