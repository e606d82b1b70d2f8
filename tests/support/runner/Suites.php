<?php

declare(strict_types=1);

/** Runs each kind of test with its own tool, and counts the outcomes. */
final class Suites
{
    /** The whole diff is in a file beside the test. */
    private const MOST_DIFF_LINES = 60;

    public function __construct(
        private readonly Outcomes $outcomes,
        private readonly int $jobs,
        private readonly bool $valgrind,
        private readonly ?SlowTests $slow,
    ) {}

    public function rust(): void
    {
        echo "\n== Rust\n";
        $failedBefore = count($this->outcomes->failed);
        $skips = array_map(
            static fn(string $name): string => '--skip ' . escapeshellarg($name),
            $this->slow->names ?? [],
        );
        $options = $skips === [] ? '' : '--lib -- ' . implode(' ', $skips);
        $cargo = popen("cargo test --locked --no-default-features --no-fail-fast {$options} 2>&1", 'r');
        while (($line = fgets($cargo)) !== false) {
            echo preg_match('/^test .* ok$/', $line) ? '' : $line;
            if (preg_match('/^test (.+) \.\.\. FAILED/', $line, $match)) {
                $this->outcomes->failed[] = $match[1];
            }
            if (preg_match('/^test result: \w+\. (\d+) passed; \d+ failed; (\d+) ignored/', $line, $match)) {
                $this->outcomes->passed += (int) $match[1];
                $this->outcomes->skipped += (int) $match[2];
            }
        }
        $this->outcomes->expectSuccess('cargo test', pclose($cargo), $failedBefore);
    }

    /** @param list<string> $files */
    public function phpt(string $label, array $files, array $env = []): void
    {
        echo "\n== PHPT: {$label}\n";
        $failedBefore = count($this->outcomes->failed);
        $results = tempnam(scratch(), 'results-');
        $command = [
            ...['env', '-u', 'PREHEAT_TEST_SCRATCH', PHP_BINARY, self::runTests(), '-q', '-P', "-j{$this->jobs}"],
            ...['--show-diff', '--no-color', '--no-progress', '--set-timeout', '180', '-g', 'FAIL,BORK,LEAK,WARN,SKIP'],
            ...['-d', 'auto_prepend_file=' . dirname(__DIR__) . '/bootstrap.php', '-d', 'memory_limit=1G'],
            // PCRE's compiled patterns read whole vectors, past the end of their subject.
            ...['-W', $results, ...($this->valgrind ? ['-m', '--show-mem', '-d', 'pcre.jit=0'] : []), ...$files],
        ];
        $env['TEST_PHP_JUNIT'] = tempnam(scratch(), 'junit-');
        $status = self::withoutBanners($command, $env + ($this->valgrind ? self::valgrindEnv() : []));
        $this->noteDurations(self::report($env['TEST_PHP_JUNIT']));
        foreach (file($results, FILE_IGNORE_NEW_LINES) as $line) {
            [$outcome, $file] = explode("\t", $line);
            $this->count($outcome, $file, $label);
        }
        $this->outcomes->expectSuccess("run-tests.php ({$label})", $status, $failedBefore);
    }

    /** @param list<string> $paths */
    public function phpunit(array $paths): void
    {
        foreach ($paths as $path) {
            echo "\n== PHPUnit: {$path}\n";
            $failedBefore = count($this->outcomes->failed);
            $log = tempnam(scratch(), 'junit-');
            $phpunit = trim((string) shell_exec('command -v phpunit'));
            $options = ['-c', 'php/phpunit.xml', '--verbose', '--log-junit', $log];
            $options = [...$options, ...($this->slow === null ? [] : ['--filter', $this->slow->others()]), $path];
            $status = Process::attached(['env', '-u', 'PREHEAT_TEST_SCRATCH', PHP_BINARY, $phpunit, ...$options]);
            $cases = self::report($log);
            $this->noteDurations($cases);
            $this->outcomes->passed += $cases->query('//testcase[not(failure|error|warning|skipped)]')->length;
            $this->outcomes->skipped += $cases->query('//testcase[skipped]')->length;
            foreach ($cases->query('//testcase[failure|error|warning]') as $case) {
                $this->outcomes->failed[] = "{$case->getAttribute('class')}::{$case->getAttribute('name')}";
            }
            $this->outcomes->expectSuccess('PHPUnit', $status, $failedBefore);
        }
    }

    private static function report(string $junitFile): DOMXPath
    {
        $report = new DOMDocument();
        $report->loadXML(file_get_contents($junitFile) ?: '<none/>', LIBXML_NOERROR);
        return new DOMXPath($report);
    }

    private function noteDurations(DOMXPath $report): void
    {
        foreach ($report->query('//testcase') as $case) {
            $name = ltrim("{$case->getAttribute('class')}::{$case->getAttribute('name')}", ':');
            $this->slow?->noteDuration($name, (float) $case->getAttribute('time'));
        }
    }

    private function count(string $outcome, string $file, string $label): void
    {
        $name = str_replace(getcwd() . '/', '', $file) . " ({$label})";
        match ($outcome) {
            'PASSED' => $this->outcomes->passed++,
            'SKIPPED' => $this->outcomes->skipped++,
            // WARNED too, which is how run-tests.php reports a pass on a second attempt.
            default => $this->outcomes->failed[] = $name,
        };
        // run-tests.php leaves the script of a failed test beside it, where it could be committed by mistake.
        if (is_file(substr($file, 0, -1))) {
            unlink(substr($file, 0, -1));
        }
    }

    /** Runs run-tests.php, leaving out the blocks that it prints before and after each run. */
    private static function withoutBanners(array $command, array $env): int
    {
        $process = proc_open($command, [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes, env_vars: $env + getenv());
        $inBanner = false;
        $diffLines = 0;
        while (($line = fgets($pipes[1])) !== false) {
            $inBanner = $inBanner || preg_match('/^={69}$/', $line);
            $inBanner =
                $inBanner
                && !preg_match('/^(={8}[A-Z]|(FAIL|BORK|LEAK|WARN|SKIP)\S* .*\[|ERROR|Fatal|Time taken)/', $line);
            $diffLines = preg_match('/^\d+[+-] /', $line) ? $diffLines + 1 : 0;
            echo $inBanner || trim($line) === '' || $diffLines > self::MOST_DIFF_LINES ? '' : $line;
        }
        return proc_close($process);
    }

    private static function valgrindEnv(): array
    {
        return [
            'PREHEAT_TEST_VALGRIND' => '1',
            'VALGRIND_OPTS' => implode(' ', [
                // run-tests.php follows every child. Servers are not under test, and the command starts too slowly.
                '--trace-children-skip=*/setpriv',
                '--trace-children-skip-by-arg=*/bin/preheat',
                '--fair-sched=yes',
                '--suppressions=' . __DIR__ . '/valgrind.supp',
            ]),
        ];
    }

    /**
     * A copy of PHP's run-tests.php that gives each test one attempt. The original has no option for that: it
     * repeats a failed test that sleeps, reads the clock or prints "timed out", and discards the first output.
     */
    private static function runTests(): string
    {
        $candidates = [
            PHP_EXTENSION_DIR . '/build/run-tests.php',
            dirname(PHP_BINARY, 2) . '/lib/php/build/run-tests.php',
        ];
        $original = current(array_filter($candidates, is_file(...)));
        check($original !== false, "run-tests.php, one of PHP's development files, is installed");
        $copy = scratch('run-tests.php');
        file_put_contents($copy, str_replace('goto retry;', '', file_get_contents($original)));
        return $copy;
    }
}
