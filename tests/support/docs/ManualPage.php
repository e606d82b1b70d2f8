<?php

declare(strict_types=1);

/**
 * Runs the PHP blocks of one Markdown page. `PAGE=docs/cache.md tests/run tests/docs/examples.phpt` picks one.
 *
 * - The blocks run in order in one process, and keep earlier blocks' variables and imports.
 * - tests/docs/fixtures/NAME.php, if it exists, runs before the page NAME.md and defines what its examples assume.
 * - Each quoted Redis address is replaced by that of a fresh server, which REDIS_URL also holds.
 * - A one-line statement that ends in `// => VALUE` must give exactly that value. A warning is a failure.
 * - A block under the line `<!-- from PATH -->` is not run. It must be an excerpt of that file, which another test runs.
 * - Signatures and other fragments go in `text` blocks. The tutorial is followed by Tutorial instead.
 */
final class ManualPage
{
    private const BLOCK = '/^(?:<!-- from (?<from>\S+) -->\n+)?(?<indent> *)```php\n(?<code>.*?)^\k<indent>```$/ms';
    private const ADDRESS = '~([\'"])(?:rediss?|unix|redis\+\w+)://[^\'"]*\1~';
    private const CLAIM = '~^( *)([$\w\\\\(\[].*);\s*// => (.+)$~m';

    private readonly string $root;

    public function __construct(
        private readonly string $file,
    ) {
        $this->root = dirname(__DIR__, 3);
    }

    /** Returns how many blocks the page has. Throws if one fails or makes PHP complain. */
    public function verify(): int
    {
        $text = file_get_contents($this->file);
        preg_match_all(self::BLOCK, $text, $blocks, PREG_SET_ORDER | PREG_OFFSET_CAPTURE);
        same(preg_match_all('/^ *```php/m', $text), count($blocks), "the well-formed blocks of {$this->file}");
        $examples = [];
        foreach ($blocks as ['from' => [$source], 'code' => [$code, $offset]]) {
            if ($source === '') {
                $examples[substr_count($text, "\n", 0, $offset) + 1] = $code;
                continue;
            }
            $this->verifyExcerpt($code, $source);
        }
        if ($examples !== []) {
            $this->run($examples);
        }
        return count($blocks);
    }

    private function verifyExcerpt(string $code, string $source): void
    {
        $squeeze = static fn(string $text): string => preg_replace('/\s+/', '', $text);
        $isThere = str_contains($squeeze(file_get_contents("{$this->root}/{$source}")), $squeeze($code));
        check($isThere, "{$source} holds this block of {$this->file}:\n{$code}");
    }

    /** @param array<int, string> $examples by their first line */
    private function run(array $examples): void
    {
        $redis = RedisServer::start();
        $name = basename($this->file, '.md');
        $folder = scratch("page-{$redis->port}");
        mkdir($folder);
        $files = [
            "{$this->root}/php/vendor/autoload.php",
            __DIR__ . '/prelude.php',
            ...glob("{$this->root}/tests/docs/fixtures/{$name}.php"),
        ];
        $imports = [];
        foreach ($examples as $line => $code) {
            $code = preg_replace('/^\s*<\?php|^declare\(.*$/m', '', $code);
            preg_match_all('/^use [^;]+;/m', $code, $own);
            $inherited = implode(' ', array_diff($imports, $own[0]));
            $imports = array_unique([...$imports, ...$own[0]]);
            $code = preg_replace(self::ADDRESS, var_export($redis->dsn(), true), $code);
            $code = preg_replace(self::CLAIM, '$1\\\\same($3, $2);', $code);
            // The padding makes the line in an error message the line of the page.
            $files[] = $script = "{$folder}/{$name}.md-{$line}.php";
            file_put_contents($script, "<?php {$inherited}" . str_repeat("\n", $line - 1) . $code);
        }
        $requires = array_map(static fn(string $file): string => 'require ' . var_export($file, true) . ';', $files);
        $main = 'chdir(' . var_export($folder, true) . ');' . implode($requires) . 'touch("' . $folder . '/ended");';
        Process::run([PHP_BINARY, '-r', $main], ['REDIS_URL' => $redis->dsn()]);
        check(is_file("{$folder}/ended"), "the examples of {$this->file} run to the last one");
        $redis->stop();
    }
}
