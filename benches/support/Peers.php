<?php

declare(strict_types=1);

/** The other caches, and the settings among which the best of each is sought. */
final class Peers
{
    /** With 'default', APCu copies arrays instead of serializing them. */
    public const APCU = [
        'APCu, no serializer' => ['apc.serializer' => 'default'],
        'APCu, igbinary' => ['apc.serializer' => 'igbinary'],
        'APCu, PHP serializer' => ['apc.serializer' => 'php'],
    ];

    /** Debian builds Yac with no serializer but PHP's. */
    public const YAC = ['Yac' => ['yac.serializer' => 'php']];

    /** Loads the peers, and OPcache, into every PHP process that starts from here on. */
    public static function enable(): void
    {
        $yac = realpath(__DIR__ . '/../../target/peers/yac.so');
        $settings = ['extension=apcu', 'apc.enable_cli=1', 'apc.shm_size=256M', 'apc.entries_hint=65536'];
        $settings = [...$settings, 'opcache.enable_cli=1', 'opcache.validate_timestamps=0', 'memory_limit=4G'];
        $settings = [...$settings, ...($yac ? ["extension=\"{$yac}\"", 'yac.enable_cli=1'] : [])];
        file_put_contents(getenv('PHP_INI_SCAN_DIR') . '/peers.ini', implode("\n", $settings) . "\n");
    }

    /** Stores Values::keyed() in a pool's APCu. */
    public static function fillApcu(Fpm $fpm, string $kind, int $count): void
    {
        $refused = $fpm->run(static function () use ($kind, $count): array {
            require __DIR__ . '/autoload.php';
            return apcu_store(Values::keyed($kind, $count));
        });
        same([], $refused, 'the keys that APCu refused');
    }

    public static function phpredis(int $port): Redis
    {
        $redis = new Redis();
        $redis->connect('127.0.0.1', $port);
        $redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_IGBINARY);
        return $redis;
    }

    /** @return array{int, int} the processors' ticks so far: all, and those that a hypervisor gave to others */
    public static function ticks(): array
    {
        $ticks = sscanf(file_get_contents('/proc/stat'), 'cpu %d %d %d %d %d %d %d %d');
        return [array_sum($ticks), $ticks[7]];
    }

    public static function machine(): string
    {
        preg_match_all('/^model name\s*: (.*)$/m', file_get_contents('/proc/cpuinfo'), $cpus);
        $redis = RedisServer::start();
        $version = $redis->info('redis_version');
        $redis->stop();
        $cores = trim(Process::run(['nproc']));
        return sprintf(
            '%s cores of %s, PHP %s, Redis %s on loopback.',
            $cores,
            $cpus[1][0] ?? php_uname('m'),
            PHP_VERSION,
            $version,
        );
    }
}
