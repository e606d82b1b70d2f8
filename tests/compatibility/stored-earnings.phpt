--TEST--
A release's warmed entries are served, and their reads go on being counted
--INI--
preheat.publish_metrics=1
--FILE--
<?php
use Preheat\{Cache, Metrics};

foreach (Release::with('earnings.redis') as $release) {
    $redis = $release->redis('earnings');
    same("\xC1\x02", substr($redis->call('GET', 'preheat:page_2'), 0, 2), 'the version of a warmed entry');
    $cache = new Cache($redis->dsn());
    $counts = fn() => array_map(fn($row) => [$row['run'], $row['family'], $row['warmed'], $row['read']], Metrics::earnings($cache)['runs']);
    same([['launch', 'page_*', 3, 1]], $counts());

    same(['page_1' => 'html', 'page_2' => 'html'], $cache->getMany(['page_1', 'page_2']));
    eventually(fn() => $counts() === [['launch', 'page_*', 3, 2]]);
    $cache->invalidateTags('pages');
    same(false, $cache->has('page_3'));
}
echo "ok\n";
?>
--EXPECT--
ok
