<?php

declare(strict_types=1);

/**
 * Parts of PHP and its extensions that may keep a string or an array until the request's very end, or beyond it,
 * or write flags into one. Each is given words(), from the cache or not, and returns what it then observes.
 */
final class Keepers
{
    public function __construct(
        private readonly int $redisPort,
    ) {}

    public function createFiles(): void
    {
        mkdir($this->words()['folder']);
        file_put_contents($this->words()['file'], '<?php return basename(__FILE__);');
        file_put_contents("{$this->words()['folder']}/KeptClass.php", '<?php class KeptClass { const ID = 7; }');
    }

    /** None of these is in a compiled script, where OPcache would have its own copy. */
    public function words(): array
    {
        $words = [
            'pattern' => '/^(?<word>\w+) (\d+)$/u',
            'bytes pattern' => '/^\w+/',
            'subject' => 'größe 42',
            'folder' => scratch('kept'),
            'file' => scratch('kept/included.php'),
            'base name' => 'included.php',
            'class' => 'KeptClass',
            'lower class' => 'keptclass',
            'built-in class' => 'ArrayObject',
            'alias' => 'keptalias',
            'constant' => 'KEPT_CONSTANT',
            'word' => 'keptword',
            'locale' => 'C.UTF-8',
            'zone' => 'Asia/Tokyo',
            'encoding' => 'ISO-8859-2',
            'assignment' => 'KEPT_VARIABLE=kept value',
            'header' => 'X-Kept: kept value',
            'callback' => 'Keepers::handle',
            'callable' => ['Keepers', 'handle'],
            'host' => '127.0.0.1',
            'address' => "tcp://127.0.0.1:{$this->redisPort}",
            'database' => 'sqlite::memory:',
            'context' => ['socket' => ['tcp_nodelay' => true], 'own' => ['name' => 'kept value', 'list' => ['a', 'b']]],
        ];
        return unserialize(serialize($words));
    }

    /** @return array<string, Closure(array): mixed> */
    public function all(): array
    {
        return [...self::code(), ...self::settings(), ...self::handlers(), ...$this->connections()];
    }

    public function useCached(string $name): mixed
    {
        newCache()->set('words', $this->words());
        return $this->all()[$name](Samples::workerCopy(newCache(), 'words'));
    }

    public function useFresh(string $name): mixed
    {
        return $this->all()[$name]($this->words());
    }

    /** Replaces the words, and returns the bytes of other values that were then served as worker hits. */
    public static function churn(int $round): int
    {
        $cache = newCache();
        $cache->set('words', "replaced in round {$round}");
        $served = 0;
        foreach (range(1, 50) as $number) {
            $value = array_map(static fn(int $n): string => str_pad("{$round} {$n}", 100, '#'), range(1, $number));
            $key = ($number % 2) === 0 ? "churn {$number}" : "churn {$number} {$round}";
            $cache->set($key, $value);
            $hits = $cache->stats()['worker_hits'];
            for ($read = 0; $read < 4; $read++) {
                same($value, $cache->get($key), $key);
            }
            $served += $cache->stats()['worker_hits'] > $hits ? 100 * $number : 0;
        }
        return $served;
    }

    /** A handler for errors, exceptions, classes and the shutdown. */
    public static function handle(): bool
    {
        mark('handled');
        return true;
    }

    private static function code(): array
    {
        return [
            'a pattern and its subject' => static fn(array $words): array => [
                preg_match($words['pattern'], $words['subject'], $match),
                $match,
                preg_replace([$words['pattern']], $words['word'], [$words['subject']]),
                preg_split($words['bytes pattern'], $words['subject']),
            ],
            'an include path' => static function (array $words): array {
                set_include_path($words['folder']);
                return [require $words['base name'], stream_resolve_include_path($words['base name'])];
            },
            'an included file' => static fn(array $words): array => [
                require_once $words['file'],
                require_once $words['file'],
                realpath($words['file']),
                filesize($words['file']),
            ],
            'a class name' => static function (array $words): array {
                $before = class_exists($words['class'], false);
                spl_autoload_register(static fn(string $class): int => require "{$words['folder']}/{$class}.php");
                $object = new $words['class']();
                return [
                    $before,
                    class_exists($words['lower class']),
                    $object instanceof $words['lower class'],
                    $words['class']::ID,
                    (new $words['built-in class']())::class,
                    (new ReflectionClass($words['lower class']))->name,
                    unserialize(serialize($object), ['allowed_classes' => [$words['lower class']]])::class,
                ];
            },
            'a class alias' => static fn(array $words): array => [
                class_exists($words['alias']),
                class_alias(Carrier::class, $words['alias']),
                (new $words['alias']())::class,
            ],
            'constants' => static fn(array $words): array => [
                defined($words['constant']),
                define($words['constant'], $words['context']),
                define($words['word'], $words['subject']),
                constant($words['constant']),
                constant($words['word']),
            ],
            'globals and statics' => static function (array $words): array {
                static $kept;
                // @mago-expect lint:no-global
                $before = [$kept, $GLOBALS[$words['word']] ?? null];
                // @mago-expect lint:no-global
                $kept = $GLOBALS[$words['word']] = $_SERVER[$words['word']] = $_ENV = $words['context'];
                return $before;
            },
        ];
    }

    private static function settings(): array
    {
        return [
            'ini_set' => static fn(array $words): array => [
                ini_set('user_agent', $words['word']),
                ini_set('default_charset', $words['encoding']),
                ini_set('arg_separator.output', $words['word']),
                ini_set('unserialize_callback_func', $words['word']),
                ini_set('date.timezone', $words['zone']),
                http_build_query([1, 2]),
                date('e'),
            ],
            'a locale' => static fn(array $words): array => [
                setlocale(LC_ALL, $words['locale']),
                setlocale(LC_CTYPE, $words['locale']),
                preg_match($words['bytes pattern'], $words['subject']),
            ],
            'a time zone and an encoding' => static fn(array $words): array => [
                date_default_timezone_get(),
                date_default_timezone_set($words['zone']),
                (new DateTime('2024-05-01', new DateTimeZone($words['zone'])))->format('c e'),
                mb_strlen($words['subject'], $words['encoding']),
                mb_internal_encoding($words['encoding']),
                strtok($words['subject'], ' '),
            ],
            'putenv' => static fn(array $words): array => [
                getenv('KEPT_VARIABLE'),
                putenv($words['assignment']),
                getenv('KEPT_VARIABLE'),
            ],
            'headers' => static function (array $words): array {
                header($words['header']);
                setcookie($words['word'], $words['subject']);
                return headers_list();
            },
            'a session that is written at the shutdown' => static function (array $words): mixed {
                session_name($words['word']);
                session_id($words['word']);
                session_save_path($words['folder']);
                session_start();
                $previous = $_SESSION ?: $words['context'];
                $_SESSION = $words['context'];
                return [session_name(), session_id(), session_save_path(), $previous];
            },
        ];
    }

    private static function handlers(): array
    {
        return [
            'a stream wrapper' => static fn(array $words): array => [
                stream_wrapper_register($words['word'], $words['built-in class']),
                stream_get_wrappers(),
            ],
            'a stream filter' => static function (array $words): array {
                stream_filter_register($words['word'], php_user_filter::class);
                $stream = fopen('php://memory', 'r');
                return [is_resource(stream_filter_append($stream, $words['word'])), stream_get_filters()];
            },
            'the default stream context' => static fn(array $words): array => [
                stream_context_get_options(stream_context_get_default()),
                stream_context_get_options(stream_context_set_default($words['context'])),
            ],
            'handlers' => static function (array $words): array {
                $previous = [set_error_handler($words['callback']), set_exception_handler($words['callable'])];
                spl_autoload_register($words['callable']);
                register_shutdown_function($words['callback'], $words);
                $before = marks('handled');
                trigger_error($words['subject']);
                return [$previous, class_exists($words['word']), marks('handled') - $before];
            },
            'the last error' => static fn(array $words): array => [
                error_get_last(),
                @trigger_error($words['subject']),
                error_get_last()['message'],
            ],
        ];
    }

    /** Each returns something that only the same connection would give again. */
    private function connections(): array
    {
        $identify = static function (mixed $socket): array {
            fwrite($socket, "CLIENT ID\r\n");
            return [fgets($socket), stream_get_meta_data($socket)['uri'] ?? null];
        };
        $keepers = [
            'pfsockopen' => fn(array $words): array => $identify(pfsockopen($words['host'], $this->redisPort)),
            'a persistent stream' => static fn(array $words): array => $identify(stream_socket_client(
                $words['address'],
                flags: STREAM_CLIENT_CONNECT | STREAM_CLIENT_PERSISTENT,
                context: stream_context_create($words['context']),
            )),
        ];
        if (extension_loaded('redis')) {
            $keepers['pconnect'] = function (array $words): array {
                $redis = new Redis();
                $redis->pconnect($words['host'], $this->redisPort, 0, $words['word']);
                $redis->setOption(Redis::OPT_PREFIX, $words['word']);
                return [$redis->rawCommand('CLIENT', 'ID'), $redis->getHost(), $redis->getPersistentID()];
            };
        }
        if (extension_loaded('pdo_sqlite')) {
            $keepers['a persistent PDO'] = static function (array $words): array {
                $database = new PDO($words['database'], options: [PDO::ATTR_PERSISTENT => $words['word']]);
                $database->exec('CREATE TABLE IF NOT EXISTS kept AS SELECT random() AS id');
                return $database->query('SELECT id FROM kept')->fetchAll();
            };
        }
        return $keepers;
    }
}
