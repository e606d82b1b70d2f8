<?php

declare(strict_types=1);

/** A program that embeds PHP, and starts and shuts it down once for each script. */
final class EmbeddedPhp
{
    public static function library(): ?string
    {
        $library = PHP_PREFIX . '/lib/libphp' . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION . '.so';
        return is_file($library) ? $library : null;
    }

    /**
     * @param string $serverApi what PHP_SAPI says
     * @param list<string> $scripts
     * @param int $threadStack gives each start a new thread with this many KiB of stack
     */
    public static function start(string $serverApi, string $ini, array $scripts, int $threadStack = 0): Process
    {
        $program = scratch('embedded-php');
        if (!is_file($program)) {
            $includes = explode(' ', trim(Process::run(['php-config', '--includes'])));
            Process::run([
                'cc',
                ...$includes,
                '-pthread',
                '-o',
                $program,
                __DIR__ . '/embedded-php.c',
                self::library(),
            ]);
        }
        return new Process([$program, $serverApi, (string) $threadStack, ...$scripts], ['PHPRC' => $ini]);
    }
}
