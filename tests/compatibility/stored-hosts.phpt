--TEST--
The figures that a host of a release published are shown
--FILE--
<?php
use Preheat\{Cache, Metrics};

foreach (Release::all() as $release) {
    $redis = $release->redis('hosts');
    [$id] = $redis->call('HKEYS', 'preheat-hosts:1:figures');
    // Figures count for ten seconds, so the host is made to have published them later than this test ends.
    $redis->call('ZADD', 'preheat-hosts:1:figures:times', 'XX', 1000 * (time() + 600), $id);
    array_map(fn(string $key) => $redis->call('PERSIST', $key), $redis->call('KEYS', '*'));

    [$figures] = Metrics::fleet(new Cache($redis->dsn()));
    same([$id, 'web-1'], [$figures['host']['id'], $figures['host']['name']]);
    ['prefix' => $prefix, 'counts' => $counts] = $figures['caches'][0];
    same(['shop:', 1, 2, 1], [$prefix, $counts['hits'], $counts['misses'], $counts['loads']]);
    equal([['name' => 'baskets', 'labels' => ['shop' => 'north'], 'value' => 3]], $figures['gauges']);

    $config = "<?php return new Preheat\\Config(new Preheat\\Cache('{$redis->dsn()}', 'shop:'));";
    file_put_contents(scratch('preheat.php'), $config);
    $stats = PreheatRun::of(['stats', '--wait=0'])->expect(0);
    same('', $stats->errors);
    contains('web-1', $stats->output);
    contains('shop:', $stats->output);
}
echo "ok\n";
?>
--EXPECT--
ok
