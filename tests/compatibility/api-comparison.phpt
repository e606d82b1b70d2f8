--TEST--
The comparison of APIs reports each kind of break, and passes each safe change
--FILE--
<?php
eval(<<<'PHP'
    namespace Preheat\Sample;

    interface Source {
        public function read(int $limit, bool $peek = false): array;
    }
    abstract class Base {
        public function inherited(): void {}
    }
    final class Shop extends Base {
        public const LIMIT = 10;
        public readonly int $size;
        public function find(int|string $key, float $ttl = 60, array $tags = []): Shop {}
        private function hidden(): void {}
    }
    class_alias(Shop::class, 'Preheat\Sample\Store');
    PHP);

$current = [
    'preheat warm' => ['arguments(string $file, string $format = null)', '--limit=VALUE default 10', '--force'],
    'settings' => ['preheat.size = "64M"'],
    'stats with Redis' => ['hits', 'misses'],
    'metrics' => ['preheat_hits_total counter prefix level'],
];
$breaks = fn(string $heading, string ...$lines) => ApiComparison::breaks([$heading => $lines], $current);
$shop = 'Preheat\Sample\Shop';

$safe = [
    [$shop, 'class', 'instantiable', 'const LIMIT = 10', 'readonly int $size', 'inherited(): void'],
    [$shop, 'find(string $key): mixed'],
    [$shop, "find(int \$key, float \$ttl): ?$shop"],
    ['Preheat\Sample\Store', 'find(string $key, float $ttl = 60): Preheat\Sample\Store'],
    ['internal classes', 'Preheat\Sample\Store', 'Preheat\Sample\Source'],
    ['preheat warm', 'arguments(string $file)', '--force'],
    ['stats with Redis', 'hits'],
    ['metrics', 'preheat_hits_total counter prefix'],
];
foreach ($safe as $section) {
    same([], $breaks(...$section));
}

$broken = [
    [$shop, 'interface'],
    [$shop, 'extendable'],
    [$shop, 'is a Countable'],
    [$shop, 'const LIMIT = 20'],
    [$shop, 'int $size'],
    [$shop, 'hidden(): void'],
    [$shop, 'static inherited(): void'],
    [$shop, 'find(): mixed'],
    [$shop, 'find(string $name): mixed'],
    [$shop, 'find(string &$key): mixed'],
    [$shop, 'find(?string $key): mixed'],
    [$shop, 'find(string $key = "a"): mixed'],
    [$shop, 'find(string $key): array'],
    [$shop, 'find(string $key, float $ttl = 30): mixed'],
    [$shop, 'find(string $key, array $tags = []): mixed'],
    [$shop, 'find(string $key, float $ttl = 60, array $tags = [], bool $force = false): mixed'],
    ['internal classes', 'Preheat\Sample\Gone'],
    ['preheat warm', 'arguments()'],
    ['preheat warm', '--dry-run'],
    ['preheat warm', '--limit=VALUE default 20'],
    ['settings', 'preheat.size = "32M"'],
    ['stats with Redis', 'loads'],
    ['metrics', 'preheat_hits_total gauge prefix level'],
    ['metrics', 'preheat_hits_total counter address prefix level'],
];
foreach ($broken as [$heading, $line]) {
    same(["$heading has lost: $line"], $breaks($heading, $line));
}
same(['Preheat\Sample\Gone is gone'], $breaks('Preheat\Sample\Gone', 'class'));
same(['preheat cool is gone'], $breaks('preheat cool', 'arguments()'));

// Even an optional parameter breaks a class that implements the interface.
$required = ['Preheat\Sample\Source now requires: abstract read(int $limit, bool $peek = false): array'];
same($required, $breaks('Preheat\Sample\Source', 'abstract read(int $limit): array'));
same($required, $breaks('Preheat\Sample\Source', 'interface'));
echo "ok\n";
?>
--EXPECT--
ok
