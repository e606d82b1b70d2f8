<?php

declare(strict_types=1);

/** A program that embeds PHP, and starts and shuts it down once for each script. */
final class EmbeddedPhp
{
    public static function library(): ?string
    {
        $names = ['libphp' . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION . '.so', 'libphp.so'];
        $paths = array_map(static fn(string $name): string => PHP_PREFIX . "/lib/{$name}", $names);
        return current(array_filter($paths, is_file(...))) ?: null;
    }

    /**
     * @param string $serverApi what PHP_SAPI says
     * @param list<string> $scripts
     * @param int $threadStack gives each start a new thread with this many KiB of stack
     */
    public static function start(string $serverApi, string $ini, array $scripts, int $threadStack = 0): Process
    {
        $command = [self::program('embedded-php'), $serverApi, (string) $threadStack, ...$scripts];
        return new Process($command, ['PHPRC' => $ini]);
    }

    /** Compiles the C file of that name in this folder, and returns the program's path. */
    public static function program(string $name): string
    {
        $program = scratch($name);
        if (!is_file($program)) {
            $includes = explode(' ', trim(Process::run(['php-config', '--includes'])));
            $linking = [self::library(), '-Wl,-rpath,' . dirname(self::library())];
            Process::run([
                'cc',
                ...$includes,
                '-D_GNU_SOURCE',
                '-pthread',
                '-o',
                $program,
                __DIR__ . "/{$name}.c",
                ...$linking,
            ]);
        }
        return $program;
    }
}
