<?php

declare(strict_types=1);

namespace Preheat\Console;

use Closure;
use Preheat\Cache;
use Preheat\Config;
use Preheat\Queue\WorkQueue;
use Preheat\Stop;
use Symfony\Component\Console\Formatter\OutputFormatter;
use Symfony\Component\Console\Helper\Table;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\ConsoleOutputInterface;
use Symfony\Component\Console\Output\NullOutput;
use Symfony\Component\Console\Output\OutputInterface;
use Throwable;
use ValueError;

/** One run of a command: its checked options, its config and its output. All that it prints is escaped. */
final class Invocation
{
    public readonly Stop $stop;
    public readonly bool $isJson;
    /** Standard error. */
    public readonly OutputInterface $errors;

    /** @var Config|Closure(): Config */
    private Config|Closure $config;

    /** @param Config|(Closure(): Config)|null $config */
    public function __construct(
        public readonly InputInterface $input,
        public readonly OutputInterface $output,
        Config|Closure|null $config,
    ) {
        $this->stop = new Stop();
        $this->isJson = $this->flag('json');
        // Laravel and Hyperf wrap the console in a style.
        $console = method_exists($output, 'getOutput') ? $output->getOutput() : $output;
        $this->errors = match (true) {
            $console instanceof ConsoleOutputInterface => $console->getErrorOutput(),
            $this->isJson => new NullOutput(),
            default => $output,
        };
        $path = $this->string('config');
        $load = static fn(): Config => Config::load($path ?? (getenv('PREHEAT_CONFIG') ?: 'preheat.php'));
        $this->config = $path === null ? $config ?? $load : $load;
    }

    /** Loaded on first use, so a command that never asks needs no file. */
    public function config(): Config
    {
        return $this->config instanceof Config ? $this->config : ($this->config = ($this->config)());
    }

    public function cache(): Cache
    {
        return $this->config()->cache ?? throw Config::lacks('cache');
    }

    public function queue(): WorkQueue
    {
        return $this->config()->queue ?? throw Config::lacks('queue');
    }

    public function flag(string $option): bool
    {
        return (bool) $this->input->getOption($option);
    }

    public function string(string $option): ?string
    {
        $value = $this->input->getOption($option);
        return $value === null ? null : (string) $value;
    }

    /** @return list<string> the values of an argument or option that may be repeated */
    public function strings(string $name): array
    {
        $values = $this->input->hasArgument($name) ? $this->input->getArgument($name) : $this->input->getOption($name);
        return array_values(array_map(strval(...), (array) $values));
    }

    public function int(string $option, int $least = 1): ?int
    {
        $text = $this->string($option);
        $number = filter_var($text, FILTER_VALIDATE_INT, ['options' => ['min_range' => $least]]);
        if ($text !== null && $number === false) {
            throw new ValueError("--{$option} must be a whole number of at least {$least}, not \"{$text}\"");
        }
        return $text === null ? null : $number;
    }

    /** A number that is not negative, such as a duration in seconds. */
    public function float(string $option, float $most = INF): ?float
    {
        $text = $this->string($option);
        $number = filter_var($text, FILTER_VALIDATE_FLOAT);
        if ($text !== null && ($number === false || $number < 0 || $number > $most)) {
            $range = is_finite($most) ? "from 0 to {$most}" : 'of at least 0';
            throw new ValueError("--{$option} must be a number {$range}, not \"{$text}\"");
        }
        return $text === null ? null : $number;
    }

    /** Prints $data under --json, and otherwise the lines. */
    public function result(array|object $data, string ...$lines): void
    {
        foreach ($this->isJson ? [Text::json($data)] : array_map(Text::safe(...), $lines) as $line) {
            $this->output->writeln($line, OutputInterface::OUTPUT_RAW);
        }
    }

    /**
     * Prints nothing under --json.
     *
     * @param list<string> $headers
     * @param list<list<string|int|float|null>> $rows
     */
    public function table(array $headers, array $rows): void
    {
        if ($this->isJson) {
            return;
        }
        $cell = static fn(mixed $value): string => OutputFormatter::escape(Text::safe((string) $value));
        $rows = array_map(static fn(array $row): array => array_map($cell, $row), $rows);
        $table = new Table($this->output);
        $table->setHeaders($headers);
        $table->setRows($rows);
        $table->render();
    }

    /** A line on standard error. */
    public function note(string $message): void
    {
        $this->errors->writeln(Text::safe($message), OutputInterface::OUTPUT_RAW);
    }

    /** Reports an error, even under --quiet, and returns its exit code. */
    public function fail(Throwable $error): ExitCode
    {
        $code = ExitCode::of($error);
        $message = $error->getMessage();
        if ($code === ExitCode::Failure || $this->output->isVerbose()) {
            $message .= ' (' . $error::class . " at {$error->getFile()}:{$error->getLine()})";
        }
        $this->errors->writeln(
            'preheat: ' . Text::safe($message),
            OutputInterface::OUTPUT_RAW | OutputInterface::VERBOSITY_QUIET,
        );
        $this->result(['error' => $message]);
        return $code;
    }
}
