--TEST--
Threads that start and end read whole values, with their own classes, while others replace them
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

use Preheat\{Cache, Reservation};

$request = function () use (&$steps): void {
    // The same shape at other offsets and addresses, so that a layout of another thread or request would show.
    $properties = (THREAD + REQUEST) % 2 ? 'public int $version; public Size $size;' : 'public Size $size; public int $version;';
    eval("enum Size { case Small; case Large; } final class Product { {$properties} }");
    $values = function (int $version): array {
        $product = new Product();
        [$product->version, $product->size] = [$version, Size::cases()[$version % 2]];
        return [$version, $product, Reservation::cases()[$version % 8], ...ImageTrial::values($version)];
    };
    $cache = new Cache();
    REQUEST === 0 && barrier(PHP_SAPI . " {$steps}", 4);
    $held = [];
    for ($step = 0; $step < $steps; $step++) {
        $own = 1000 * THREAD + 100 * REQUEST + $step;
        $key = 'key ' . $step % 3;
        $step % 4 === THREAD && $cache->set($key, $values($own));
        foreach (range(1, 4) as $_) {
            $held[] = $cache->remember($key, 60, fn() => $values($own));
        }
        $cache->set("own {$own}", Samples::row($own));
        foreach (range(1, 4) as $_) {
            same(Samples::row($own), $cache->get("own {$own}"));
        }
    }
    foreach ($held as $value) {
        $expected = $values($value[0]);
        equal($expected, $value);
        same([$expected[1]->size, $expected[2], $expected['rows']], [$value[1]->size, $value[2], $value['rows']]);
    }
    $stats = $cache->stats();
    check($stats['worker_hits'] > 0, 'decoded values are served');
    check($stats[PHP_SAPI === 'frankenphp' ? 'worker_entries' : 'image_entries'] > 0, 'they are of the right kind');
    echo '.';
    // What it holds goes through the engine's abrupt shutdown.
    ini_set('display_errors', '0');
    REQUEST % 3 === 1 && eval('class stdClass {}');
};
foreach (ThreadedPhp::SERVER_APIS as $serverApi) {
    foreach (['short requests' => [8, 3, 10], 'one long request' => [1, 1, 80]] as $shape => [$requests, $threadLife, $steps]) {
        $output = ThreadedPhp::run($request, 4, $requests, $threadLife, $serverApi, ['preheat.image_size=256K']);
        same(str_repeat('.', 4 * $requests), $output, "{$serverApi}, {$shape}");
    }
}
echo "ok\n";
?>
--EXPECT--
ok
