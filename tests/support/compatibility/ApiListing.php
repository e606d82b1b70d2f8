<?php

declare(strict_types=1);

use Preheat\Cache;
use Preheat\Console\Application;
use Preheat\HotTracker;
use Preheat\Metrics;
use Preheat\Queue\WorkQueue;
use Preheat\Stock;
use Preheat\Warmer;
use Preheat\Warming\Schedule;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Input\InputOption;

/** All that a program can rely on, as headings with lines under them. ApiComparison judges two of these. */
final class ApiListing
{
    /** @return array<string, list<string>> */
    public static function current(): array
    {
        $extension = new ReflectionExtension('preheat');
        // An alias is listed as a class too, so each class is asked for its own name.
        $names = [...array_unique(array_column($extension->getClasses(), 'name')), ...self::packageClasses()];
        sort($names);
        $sections = $internal = [];
        foreach ($names as $name) {
            if (str_starts_with($name, 'Preheat\\Internal\\') || ClassListing::isInternal(new ReflectionClass($name))) {
                $internal[] = $name;
                continue;
            }
            $sections[$name] = ClassListing::of(new ReflectionClass($name));
        }
        $sections['internal classes'] = $internal;
        foreach (Application::commands() as $command) {
            $sections["preheat {$command->getName()}"] = self::command($command);
        }
        $dsn = RedisServer::start()->dsn();
        return [
            ...$sections,
            'settings' => self::settings(),
            'stats without Redis' => array_keys((new Cache())->stats()),
            'stats with Redis' => array_keys((new Cache($dsn))->stats()),
            'metrics' => self::metrics($dsn),
        ];
    }

    /** @param array<string, list<string>> $sections */
    public static function format(array $sections): string
    {
        $section = static fn(string $heading, array $lines): string => implode("\n  ", [$heading, ...$lines]) . "\n";
        return implode("\n", array_map($section, array_keys($sections), $sections));
    }

    /** @return array<string, list<string>> */
    public static function parse(string $text): array
    {
        $sections = [];
        foreach (explode("\n\n", trim($text)) as $section) {
            $lines = explode("\n  ", $section);
            $sections[$lines[0]] = array_slice($lines, 1);
        }
        return $sections;
    }

    /** @return list<string> */
    private static function packageClasses(): array
    {
        $root = dirname(__DIR__, 3) . '/php/src/';
        $names = [];
        foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($root)) as $path => $file) {
            if (preg_match('/^[A-Z]\w*\.php$/', $file->getFilename())) {
                $names[] = 'Preheat\\' . strtr(substr($path, strlen($root), -4), '/', '\\');
            }
        }
        return $names;
    }

    /** Its arguments are written as a method's parameters, since the same changes are safe. */
    private static function command(Command $command): array
    {
        $arguments = [];
        foreach ($command->getDefinition()->getArguments() as $name => $argument) {
            $default = $argument->isRequired() ? '' : ' = ' . json_encode($argument->getDefault());
            $arguments[] = ($argument->isArray() ? 'list' : 'string') . " \${$name}{$default}";
        }
        $options = array_map(self::option(...), array_values($command->getDefinition()->getOptions()));
        return ['arguments(' . implode(', ', $arguments) . ')', ...array_merge(...$options)];
    }

    private static function option(InputOption $option): array
    {
        $value = match (true) {
            $option->isValueRequired() => '=VALUE',
            $option->isValueOptional() => '[=VALUE]',
            default => '',
        };
        $default = in_array($option->getDefault(), [null, false, []], true) ? '' : " default {$option->getDefault()}";
        return [
            "--{$option->getName()}{$value}" . ($option->isArray() ? '...' : '') . $default,
            ...($option->getShortcut() === null ? [] : ["-{$option->getShortcut()} for --{$option->getName()}"]),
        ];
    }

    /** The tests' php.ini changes some, so a PHP without it is asked. */
    private static function settings(): array
    {
        preg_match('/^extension="(.*preheat\.so)"$/m', file_get_contents(php_ini_loaded_file()), $library);
        $code = 'echo json_encode(ini_get_all("preheat", false));';
        $defaults = json_decode(Process::run([PHP_BINARY, '-n', '-d', "extension={$library[1]}", '-r', $code]), true);
        $line = static fn(string $name, ?string $default): string => "{$name} = " . json_encode($default);
        return array_map($line, array_keys($defaults), $defaults);
    }

    /** A metric is only shown once it has a sample, so this uses everything that has one. */
    private static function metrics(string $dsn): array
    {
        $cache = new Cache($dsn, tracker: HotTracker::frequency($dsn));
        $cache->remember('key', null, static fn(): int => 1);
        Local::keep($cache, 'key');
        $warmer = (new Warmer($cache))->register('*', static fn(): array => []);
        (new Schedule($dsn, 'hot', $warmer, static fn(): array => ['a']))->run();
        $warmer->warm(['b']);
        (new WorkQueue($dsn))->status();
        (new Stock($dsn, 'sale'))->load(['tea' => 1], 600);
        // A call that is slow for certain.
        $cache->setMany(array_fill_keys(range(1, 5000), 1));
        eventually(static fn(): bool => Metrics::snapshot()['hot_keys'] !== [], 'a hot key');

        $page = Metrics::prometheus();
        preg_match_all('/^# TYPE (\w+) (\w+)\n\w+(.*) /m', $page, $families, PREG_SET_ORDER);
        $lines = [];
        foreach ($families as [, $name, $type, $labels]) {
            preg_match_all('/(\w+)="(?:[^"\\\\]|\\\\.)*"/', $labels, $pairs);
            $lines[] = implode(' ', [$name, $type, ...$pairs[1]]);
        }
        return $lines;
    }
}
