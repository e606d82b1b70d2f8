<?php

declare(strict_types=1);

namespace Preheat\Tests\Installation;

use PHPUnit\Framework\TestCase;
use Preheat\Internal\Extension;
use Preheat\Tests\SharedRedis;
use Process;

/** Installs into a scratch folder, never into this machine's PHP, and runs a small shop there. */
final class InstallationTest extends TestCase
{
    private const BUILD_SECONDS = 1800;

    private string $checkout;
    private string $site;
    /** @var array<string, string> */
    private array $env;

    protected function setUp(): void
    {
        $this->checkout = dirname(__DIR__, 3);
        $this->site = scratch($this->getName());
        Process::run(['cp', '-r', __DIR__ . '/shop', $this->site]);
        $this->env = [
            'COMPOSER_HOME' => "{$this->site}/.composer",
            'COMPOSER_ALLOW_SUPERUSER' => '1',
            'COMPOSER_DISABLE_NETWORK' => '1',
            'REDIS_URL' => SharedRedis::dsn(),
            'SHOP' => $this->getName(),
            // The compiled dependencies are reused. The extension itself is compiled from the clone.
            'CARGO_TARGET_DIR' => realpath(getenv('CARGO_TARGET_DIR') ?: "{$this->checkout}/target"),
        ];
    }

    public function testFromTheArchive(): void
    {
        $library = dirname(php_ini_loaded_file()) . '/preheat.so';
        $archive = trim($this->shell('"$1/scripts/package" "$2" .', $this->checkout, $library));
        $series = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;
        self::assertStringMatchesFormat(
            'preheat-' . Extension::VERSION . "-php{$series}-%s-linux-" . php_uname('m') . '-%s.tar.gz',
            basename($archive),
        );

        $this->shell('mkdir preheat && tar -xzf "$1" -C preheat --strip-components=1', $archive);
        self::assertFileExists("{$this->site}/preheat/stubs/Cache.php");
        self::assertDirectoryDoesNotExist("{$this->site}/preheat/php/tests");
        $this->shell('DESTDIR=$PWD/root preheat/install-extension preheat/preheat.so');

        $this->runTheShop();
    }

    public function testFromGit(): void
    {
        // A repository of the files as they are now, committed or not.
        $this->shell(<<<'SH'
            git init -q origin
            git -C "$1" ls-files -z --cached --others --exclude-standard |
                tar -c -C "$1" --null --ignore-failed-read -T - | tar -x -C origin
            git -C origin add -A
            git -C origin -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Test
            git clone -q "file://$PWD/origin" preheat
            SH, $this->checkout);

        $package = json_decode(file_get_contents("{$this->site}/preheat/composer.json"), true);
        self::assertSame('php-ext', $package['type']);
        $this->shell(<<<'SH'
            root=$PWD/root
            cd "preheat/$1"
            phpize
            ./configure --with-cargo-profile=dev
            make
            # As under sudo, there is no cargo to call.
            make install INSTALL_ROOT="$root" CARGO=false
            SH, $package['php-ext']['build-path']);
        self::assertSame('', $this->shell('git -C preheat status --porcelain'), 'the build leaves the clone clean');

        $this->runTheShop();
    }

    private function runTheShop(): void
    {
        $installed = "{$this->site}/root" . trim($this->shell('php-config --extension-dir')) . '/preheat.so';
        $settings = preg_replace('~^extension=.*/preheat\.so"$~m', '', file_get_contents(php_ini_loaded_file()));
        file_put_contents("{$this->site}/without.ini", $settings);
        file_put_contents("{$this->site}/php.ini", "{$settings}\nextension=\"{$installed}\"\n");
        $this->env['PHPRC'] = "{$this->site}/php.ini";
        $this->shell('php "$(command -v composer)" install --no-interaction && rm -rf preheat origin');

        self::assertSame("3 queries\n", $this->shell('php serve.php 1 1 1 2 2 2 3'));
        $this->shell('php -r \'require "vendor/autoload.php"; (require "preheat.php")->cache->clear();\'');
        $report = json_decode($this->shell('php vendor/bin/preheat warm --hot --json'), true);
        self::assertSame(2, $report['warmed']);
        self::assertSame("0 queries\n", $this->shell('php serve.php 1 2'));
        self::assertSame("1 queries\n", $this->shell('php serve.php 3'));

        // A build of the same source in another folder shares the tested library's memory.
        $onPath = 'php -d preheat.shm_path="$PWD/segment" -r "$1"';
        $this->shell($onPath, '(new Preheat\Cache())->set("key", "shared");');
        $this->env['PHPRC'] = php_ini_loaded_file();
        self::assertSame('shared', $this->shell($onPath, 'echo (new Preheat\Cache())->get("key");'));

        $this->env['PHPRC'] = "{$this->site}/without.ini";
        foreach (['serve.php 1' => 255, 'vendor/bin/preheat warm --hot' => 2] as $command => $status) {
            $output = $this->shell("php {$command} || echo status $?");
            self::assertStringContainsString('has not loaded the preheat extension', $output);
            self::assertStringEndsWith("status {$status}\n", $output);
        }
    }

    private function shell(string $script, string ...$arguments): string
    {
        $command = ['env', '-C', $this->site, 'bash', '-e', '-o', 'pipefail', '-c', $script, 'bash', ...$arguments];
        return Process::run($command, $this->env, self::BUILD_SECONDS);
    }
}
