<?php

declare(strict_types=1);

use Preheat\Cache;

/** Contenders that reread a few local values of one kind in a tight loop. */
final class Hits
{
    /** @param class-string<Contender|FpmContender> $contender where the loop runs */
    public function __construct(
        private readonly string $contender,
        private readonly string $kind,
        private readonly int $count,
    ) {}

    /** @param 'get'|'remember' $method */
    public function preheat(string $dsn, string $method = 'get', array $ini = []): callable
    {
        $setUp = static function (string $kind, int $count, string $dsn, string $method): Closure {
            $values = Values::keyed($kind, $count);
            $cache = new Cache($dsn, prefix: getmypid() . ':');
            // Under FPM this runs in every round, and a write would drop what earlier requests left on the host.
            if (!$cache->has(array_key_first($values))) {
                $cache->setMany($values);
            }
            $loader = static fn(): never => throw new LogicException('A hit needs no loader');
            $remember = static function (array $keys) use ($cache, $loader): mixed {
                foreach ($keys as $key) {
                    $value = $cache->remember($key, null, $loader);
                }
                return $value;
            };
            return static fn(): float => $method === 'get'
                ? Bench::gets($values, $cache)
                : Bench::reads($values, $remember);
        };
        return new $this->contender($ini, $setUp, $this->kind, $this->count, $dsn, $method);
    }

    /** @return array<string, callable(): float> one for each serializer */
    public function apcu(): array
    {
        return $this->peers(Peers::APCU, static function (string $kind, int $count): Closure {
            $values = Values::keyed($kind, $count);
            apcu_add($values);
            return static fn(): float => Bench::reads($values, static function (array $keys): mixed {
                foreach ($keys as $key) {
                    $value = apcu_fetch($key);
                }
                return $value;
            });
        });
    }

    /** @return array<string, callable(): float> empty if Yac is not loaded */
    public function yac(): array
    {
        return $this->peers(extension_loaded('yac') ? Peers::YAC : [], static function (
            string $kind,
            int $count,
        ): Closure {
            $values = Values::keyed($kind, $count);
            $yac = new Yac();
            $yac->set($values);
            return static fn(): float => Bench::gets($values, $yac);
        });
    }

    private function peers(array $settings, Closure $setUp): array
    {
        return array_map(
            fn(array $ini): callable => new $this->contender($ini, $setUp, $this->kind, $this->count),
            $settings,
        );
    }
}
