--TEST--
After tagged writes have raced with invalidations, one more invalidates them all
--FILE--
<?php
$cache = newCache();
$keys = array_map(fn($id) => "key_$id", range(0, 19));
results(spawnMany(4, function ($worker) use ($cache, $keys) {
    barrier('start', 4);
    foreach (range(0, 59) as $step) {
        $key = $keys[($step * 7 + $worker) % 20];
        match ($worker) {
            0 => $cache->invalidateTags('tag'),
            1 => $cache->set($key, $step, tags: ['tag']),
            2 => $cache->remember($key, null, fn() => $step, ['tag']),
            3 => $cache->remember($key, null, fn($key, $entry) => $entry->addTags('tag') ? $step : null),
        };
    }
}));
$cache->set('key_0', 'last', tags: ['tag']);
same('last', $cache->getMany($keys)['key_0']);
$cache->invalidateTags('tag');
same([], $cache->getMany($keys));
echo "ok\n";
?>
--EXPECT--
ok
