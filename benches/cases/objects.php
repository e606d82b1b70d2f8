<?php

declare(strict_types=1);

// Values with objects in them: read once each by an FPM request, from Redis, and in a long-running process.
// A read in a request is a tenth of its time for ten keys, after it has loaded its classes and built its Cache.

use Preheat\Cache;

$shapes = [
    'object' => 'a small object holding another',
    'model' => 'an Eloquent model',
    'collection' => '50 models with a relation',
    'listing' => '50 rows and an enum',
];

$underFpm = static function (Bench $bench, string $dsn) use ($shapes): void {
    $pools = array_map(static fn(array $ini): Fpm => Fpm::start(workers: 2, ini: $ini), Peers::APCU);
    $timer = static fn(Fpm $fpm, array $query): Closure => static function () use ($fpm, $query, $bench): float {
        $request = static fn(): float => Bench::numbers($fpm->get(dirname(__DIR__) . '/pages/objects.php', $query))[0];
        return Bench::percentile(array_map($request, range(1, $bench->quick ? 9 : 41)));
    };
    foreach ($shapes as $kind => $name) {
        $values = Values::keyed($kind, 10);
        (new Cache($dsn))->setMany($values);
        $query = ['kind' => $kind, 'keys' => array_keys($values), 'digest' => Values::digest($values)];
        $contenders = ['preheat' => $timer($pools['APCu, igbinary'], $query + ['dsn' => $dsn])];
        foreach ($pools as $peer => $fpm) {
            Peers::fillApcu($fpm, $kind, 10);
            $contenders[$peer] = $timer($fpm, $query);
        }
        foreach ($contenders as $warmUp) {
            $warmUp();
        }
        $costs = $bench->rounds($contenders, 7);
        $bench->ratio("FPM: a key read once, {$name}", $costs['preheat'], array_slice($costs, 1));
    }
};

return static function (Bench $bench) use ($shapes, $underFpm): void {
    $server = RedisServer::start();
    $underFpm($bench, $server->dsn());

    $cache = new Cache($server->dsn(), prefix: 'remote:', local: false);
    $redis = Peers::phpredis($server->port);
    foreach ($shapes as $kind => $name) {
        $values = Values::keyed($kind, 10);
        $cache->setMany($values);
        $redis->mset($values);
        $costs = $bench->rounds([
            'preheat' => static fn(): float => Bench::gets($values, $cache),
            'phpredis, igbinary' => static fn(): float => Bench::gets($values, $redis),
        ]);
        $bench->ratio("Redis hit, `local: false`, {$name}", $costs['preheat'], array_slice($costs, 1));
    }

    foreach ($shapes as $kind => $name) {
        $hits = new Hits(Contender::class, $kind, 10);
        $costs = $bench->rounds(['preheat' => $hits->preheat($server->dsn()), ...$hits->apcu()], 5);
        $bench->ratio("`get` hit, {$name}, in a long-running worker", $costs['preheat'], array_slice($costs, 1));
    }
};
