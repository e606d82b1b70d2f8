<?php

declare(strict_types=1);

/** The tests that a quick run leaves out, and those that it finds to be missing from that list. */
final class SlowTests
{
    /** A test that takes this long belongs in the list. */
    private const SECONDS = 5;

    /** @var list<string> */
    private array $unlisted = [];

    /** @param list<string> $names a test is slow if its path or full name contains one of these */
    private function __construct(
        public readonly array $names,
    ) {}

    public static function listedIn(string $file): self
    {
        return new self(array_values(preg_grep('/^[^#]/', file($file, FILE_IGNORE_NEW_LINES))));
    }

    /** A regular expression that matches the names of all other tests. */
    public function others(): string
    {
        $quoted = array_map(static fn(string $name): string => preg_quote($name, '~'), $this->names);
        return '~^(?!.*(' . implode('|', $quoted) . '))~s';
    }

    /**
     * @param list<string> $files
     * @return list<string>
     */
    public function removeFrom(array $files): array
    {
        $isQuick = fn(string $file): bool => preg_match($this->others(), str_replace(getcwd(), '', $file)) === 1;
        return array_values(array_filter($files, $isQuick));
    }

    public function noteDuration(string $test, float $seconds): void
    {
        if ($seconds >= self::SECONDS) {
            $this->unlisted[] = sprintf("%6.1f s  %s\n", $seconds, $test);
        }
    }

    /** Only advice, because a busy machine makes any test slow. */
    public function report(): string
    {
        $heading = "\nIf these are as slow on an idle machine, add them to tests/slow.txt:\n";
        return $this->unlisted === [] ? '' : $heading . implode('', $this->unlisted);
    }
}
