--TEST--
A release's snapshot files load, into Redis and into shared memory
--FILE--
<?php
use Preheat\{Cache, Snapshot};

foreach (Release::all() as $release) {
    $values = array_intersect_key(KeptValues::all(), $release->facts('kinds'));
    $savedAt = $release->facts('snapshots')['savedAt'];
    foreach ([RedisServer::start()->dsn(), null] as $dsn) {
        $cache = new Cache($dsn, "$release->name:");
        $report = (new Snapshot($cache, $release->path('native.snapshot')))->load(trustTags: true);
        between($savedAt - 60, $savedAt + 1, $report['savedAt']);
        same([count($values) + 1, 1, 0], [$report['stored'], $report['expired'], $report['void']]);
        foreach ($values as $key => $value) {
            Samples::identical($value, $cache->get($key, 'a miss'), $key);
        }
        same(['tagged' => 'kept'], $cache->getMany(['tagged', 'expired']));
        $left = $savedAt + Recorder::LONG - time();
        between($left - 200, $left + 200, $cache->ttl('tagged'));
        $cache->invalidateTags('orders');
        same(false, $cache->has('tagged'));

        // Its entries hold values of the kind `j`.
        $json = new Cache($dsn, "$release->name-json:", codec: 'json');
        (new Snapshot($json, $release->path('json.snapshot')))->load();
        same(KeptValues::json(), $json->getMany(array_keys(KeptValues::json())));
    }
}
echo "ok\n";
?>
--EXPECT--
ok
