<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Support\Arr;
use SensitiveParameter;

/**
 * Writes the settings of a Laravel Redis connection as preheat's address, or refuses one by name.
 *
 * @internal
 */
final class Address
{
    public function __construct(
        private readonly string $connection,
        private readonly bool $isPredis,
    ) {}

    public function ofServer(#[SensitiveParameter] array $settings): string
    {
        $host = self::host($settings);
        $socket = Transport::scheme($this->connection, $settings) === 'unix' ? $settings['path'] ?? $host : $host;
        if (!str_starts_with($socket, '/')) {
            return $this->write('', [$settings], $settings);
        }
        $query = ['db' => (int) ($settings['database'] ?? 0)] + Transport::timeouts($settings);
        $path = implode('/', array_map(rawurlencode(...), explode('/', $socket)));
        return 'unix://' . self::login($settings) . $path . self::query($query);
    }

    /** @param list<array> $nodes */
    public function ofCluster(#[SensitiveParameter] array $nodes, #[SensitiveParameter] array $settings): string
    {
        if ($this->isPredis && ($settings['cluster'] ?? null) !== 'redis') {
            throw new RefusedSetting(
                $this->connection,
                'cluster',
                "it must be 'redis', as Predis places keys in its own way",
            );
        }
        $first = array_filter($nodes[0] ?? throw new RefusedSetting($this->connection, 'clusters', 'it lists no node'));
        // phpredis takes nothing from a node but where it is.
        $where = array_intersect_key($first, ['scheme' => 0, 'host' => 0]);
        $settings = $this->isPredis ? $first + $settings : $where + $settings;
        return $this->write('+cluster', $nodes, ['database' => 0] + $settings);
    }

    /** @param list<array> $sentinels */
    public function ofSentinel(#[SensitiveParameter] array $sentinels, #[SensitiveParameter] array $settings): string
    {
        if (($settings['replication'] ?? null) !== 'sentinel' || $sentinels === []) {
            throw new RefusedSetting(
                $this->connection,
                'replication',
                "it must be 'sentinel', with a list of the sentinels",
            );
        }
        $first = $sentinels[0];
        $login = ['sentinel_user' => $first['username'] ?? null, 'sentinel_password' => $first['password'] ?? null];
        $service = '/' . rawurlencode($settings['service'] ?? 'mymaster');
        // How a sentinel is reached holds for the primary too. Its login does not.
        $settings += Arr::except($first, ['username', 'password']);
        return $this->write('+sentinel', $sentinels, $settings, $service, array_filter($login));
    }

    /** @param list<array> $servers */
    private function write(
        string $topology,
        #[SensitiveParameter]
        array $servers,
        #[SensitiveParameter]
        array $settings,
        string $service = '',
        #[SensitiveParameter]
        array $query = [],
    ): string {
        $context = $this->isPredis ? $settings['ssl'] ?? [] : Transport::sslContext($settings['context'] ?? []);
        $scheme = Transport::scheme($this->connection, $settings);
        // Given a context and no scheme, phpredis speaks TLS.
        $isTls = $scheme === null ? $context !== [] && !$this->isPredis : $scheme === 'tls';
        $query += Transport::timeouts($settings) + ($isTls ? Transport::tlsOptions($this->connection, $context) : []);
        $hosts = implode(',', array_map(self::endpoint(...), $servers));
        $database = (int) ($settings['database'] ?? 0);
        $start = ($isTls ? 'rediss' : 'redis') . $topology . '://' . self::login($settings);
        return $start . $hosts . $service . ($topology === '+cluster' ? '' : "/{$database}") . self::query($query);
    }

    private static function login(#[SensitiveParameter] array $settings): string
    {
        $secret = $settings['password'] ?? null ?: $settings['context']['auth'] ?? '';
        $user = $settings['username'] ?? '';
        if (is_array($secret)) {
            $user = $secret['user'] ?? (isset($secret[1]) ? $secret[0] : '');
            $secret = $secret['pass'] ?? $secret[1] ?? $secret[0] ?? '';
        }
        return $secret === '' ? '' : rawurlencode((string) $user) . ':' . rawurlencode((string) $secret) . '@';
    }

    private static function endpoint(#[SensitiveParameter] array $server): string
    {
        $host = self::host($server);
        return (
            (str_contains($host, ':') ? '[' . trim($host, '[]') . ']' : $host)
            . ':'
            . ((int) ($server['port'] ?? 0) ?: 6379)
        );
    }

    private static function host(#[SensitiveParameter] array $server): string
    {
        return (string) preg_replace('~^\w+://~', '', (string) ($server['host'] ?? '127.0.0.1'));
    }

    private static function query(#[SensitiveParameter] array $query): string
    {
        return $query === [] ? '' : '?' . http_build_query($query, '', '&', PHP_QUERY_RFC3986);
    }
}
