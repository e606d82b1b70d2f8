<?php

declare(strict_types=1);

namespace Preheat\Tests\Installation;

use PHPUnit\Framework\TestCase;
use Preheat\Internal\Extension;
use RedisServer;

/** Installs in each way that the manual gives, and runs the README's example and a small shop on the result. */
final class InstallationTest extends TestCase
{
    private const SERIES = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;

    /** @var ?array<string, string> What scripts/package has written, by the files' extensions. */
    private static ?array $packages = null;
    private Site $site;

    protected function setUp(): void
    {
        $this->site = new Site($this->getName());
    }

    public function testFromTheArchive(): void
    {
        $archive = $this->package('gz');
        self::assertStringMatchesFormat(
            'preheat-' . Extension::VERSION . '-php' . self::SERIES . '-%s-linux-' . php_uname('m') . '-%s.tar.gz',
            basename($archive),
        );

        $this->site->shell('mkdir preheat && tar -xzf "$1" -C preheat --strip-components=1', $archive);
        self::assertFileExists("{$this->site->folder}/preheat/stubs/Cache.php");
        self::assertDirectoryDoesNotExist("{$this->site->folder}/preheat/php/tests");
        $this->site->shell('DESTDIR=$PWD/root preheat/install-extension preheat/preheat.so');
        $repository = '{"type": "path", "url": "preheat/php", "options": {"symlink": false}}';
        $this->site->composer('config', 'repositories.preheat', $repository);
        $this->site->composer('require', 'preheat/preheat:@dev');

        $this->runOn($this->staged());
    }

    public function testFromAnArchiveMadeWithBusyBoxAlone(): void
    {
        $this->site->shell(<<<'SH'
            mkdir bin preheat
            for tool in $(busybox --list); do ln -s "$(command -v busybox)" "bin/$tool"; done
            for tool in php php-config strip zip getconf; do ln -sf "$(command -v $tool)" bin; done
            PATH=$PWD/bin
            sh "$CHECKOUT/scripts/install-packages" build package
            sh "$CHECKOUT/scripts/package" "$1" built
            tar -xzf built/*.tar.gz -C preheat --strip-components=1
            DESTDIR=$PWD/root sh preheat/install-extension preheat/preheat.so
            unzip -p built/*.zip preheat.so | cmp - "$2"
            SH, $this->site->library, $this->staged());
        $this->site->load($this->staged());

        $version = $this->site->shell(
            'php -r "$1"',
            'require "preheat/php/vendor/autoload.php"; echo phpversion("preheat");',
        );
        self::assertSame(Extension::VERSION, $version);
    }

    public function testFromTheArchiveForPie(): void
    {
        $archive = $this->package('zip');
        $cpu = ['x86_64' => 'x86_64', 'aarch64' => 'arm64'][php_uname('m')];
        $libc = str_contains($this->site->shell('ldd "$1"', PHP_BINARY), 'musl') ? 'musl' : 'glibc';
        $variant = (PHP_DEBUG ? '-debug' : '') . (PHP_ZTS ? '-zts' : '');
        self::assertSame(
            'php_preheat-' . Extension::VERSION . '_php' . self::SERIES . "-{$cpu}-linux-{$libc}{$variant}.zip",
            basename($archive),
        );

        $this->site->shell('unzip -q "$1" -d root', $archive);
        $this->site->requireFromGit();

        $this->runOn("{$this->site->folder}/root/preheat.so");
    }

    public function testFromTheDebianPackage(): void
    {
        if (!str_starts_with(PHP_EXTENSION_DIR, '/usr/lib/php/')) {
            self::markTestSkipped("This PHP is not Debian's");
        }
        $package = $this->package('deb');
        $field = fn(string $name): string => trim($this->site->shell('dpkg-deb --field "$@"', $package, $name));
        self::assertSame(['php' . self::SERIES . '-preheat', Extension::VERSION], [
            $field('Package'),
            $field('Version'),
        ]);
        self::assertStringContainsString('phpapi-' . basename(PHP_EXTENSION_DIR) . ', libc6 (>= ', $field('Depends'));
        // It fails unless this machine, which can load the library, meets them all.
        $this->site->shell('dpkg-checkbuilddeps -I -d "$1" /dev/null', $field('Depends'));

        $this->site->shell('dpkg-deb --raw-extract "$1" root && sh -n root/DEBIAN/postinst', $package);
        $ini = '/etc/php/' . self::SERIES . '/mods-available/preheat.ini';
        self::assertStringEqualsFile("{$this->site->folder}/root/DEBIAN/conffiles", "{$ini}\n");
        $this->site->requireFromGit();

        $this->runOn(dirname($this->staged()) . '/' . parse_ini_file("{$this->site->folder}/root{$ini}")['extension']);
    }

    public function testFromGit(): void
    {
        // A repository of the files as they are now, committed or not.
        $this->site->shell(<<<'SH'
            git init -q origin
            git -C "$CHECKOUT" ls-files -z --cached --others --exclude-standard |
                tar -c -C "$CHECKOUT" --null --ignore-failed-read -T - | tar -x -C origin
            git -C origin add -A
            git -C origin -c user.name=test -c user.email=test@example.com commit -qm Test
            git clone -q "file://$PWD/origin" preheat
            SH);

        $package = json_decode(file_get_contents("{$this->site->folder}/preheat/composer.json"), true);
        self::assertSame('php-ext', $package['type']);
        $this->site->shell(<<<'SH'
            root=$PWD/root
            cd "preheat/$1"
            phpize
            ./configure --with-cargo-profile=dev
            make
            # As under sudo, there is no cargo to call.
            make install INSTALL_ROOT="$root" CARGO=false
            SH, $package['php-ext']['build-path']);
        self::assertSame('', $this->site->shell('git -C preheat status --porcelain'), 'the clone stays clean');
        $this->site->requireFromGit();

        $this->runOn($this->staged());
    }

    private function package(string $extension): string
    {
        if (self::$packages === null) {
            $printed = $this->site->shell('"$CHECKOUT/scripts/package" "$@"', $this->site->library, scratch('built'));
            foreach (explode("\n", trim($printed)) as $path) {
                self::$packages[pathinfo($path, PATHINFO_EXTENSION)] = $path;
            }
        }
        return self::$packages[$extension];
    }

    private function staged(): string
    {
        return "{$this->site->folder}/root" . PHP_EXTENSION_DIR . '/preheat.so';
    }

    private function runOn(string $library): void
    {
        $this->site->shell('rm -rf preheat origin package');
        $this->site->load($library);
        $this->runTheReadme();
        $this->runTheShop();

        // A build of the same source in another folder shares the tested library's memory.
        $onPath = 'php -d preheat.shm_path="$PWD/segment" -r "$1"';
        $this->site->shell($onPath, '(new Preheat\Cache())->set("key", "shared");');
        $this->site->load($this->site->library);
        self::assertSame('shared', $this->site->shell($onPath, 'echo (new Preheat\Cache())->get("key");'));
    }

    private function runTheReadme(): void
    {
        $redis = RedisServer::start();
        $block = [];
        preg_match('/^```php\n(.*?)^```/ms', file_get_contents("{$this->site->checkout}/README.md"), $block);
        $example = preg_replace("~'redis://[^']*'~", var_export($redis->dsn(), true), $block[1]);
        file_put_contents("{$this->site->folder}/example.php", "<?php\n{$example}");

        self::assertSame("query for product_7\na teapot\n", $this->site->shell('php readme.php'));
        self::assertSame("a teapot\n", $this->site->shell('php readme.php'));
    }

    private function runTheShop(): void
    {
        $shell = $this->site->shell(...);
        self::assertSame("3 queries\n", $shell('php serve.php 1 1 1 2 2 2 3'));
        $shell('php -r \'require "vendor/autoload.php"; (require "preheat.php")->cache->clear();\'');
        self::assertSame(2, json_decode($shell('php vendor/bin/preheat warm --hot --json'), true)['warmed']);
        self::assertSame("0 queries\n", $shell('php serve.php 1 2'));
        self::assertSame("1 queries\n", $shell('php serve.php 3'));
    }
}
