--TEST--
update() deletes or replaces its entry, safely against loads and other updates
--FILE--
<?php
$cache = newCache(lockTtl: 600, lockWait: 60);
$cache->set('key', 'old');
same('result', $cache->update('key', fn($key) => same(['key', 'old'], [$key, $cache->get($key)]) ?? 'result'));
same(false, $cache->has('key'));

same('new', $cache->update('key', fn() => 'new', replace: true, ttl: 100, tags: ['tag']));
same('new', $cache->get('key'));
between(50, 100, $cache->ttl('key'));
$cache->invalidateTags('tag');
same(false, $cache->has('key'));

foreach ([false, true] as $replace) {
    $cache->set('key', 'old');
    throws(LogicException::class, fn() => $cache->update('key', fn() => throw new LogicException(), $replace));
    same(false, $cache->has('key'));

    // A load that read the old row ends after the update, and then one ends inside it.
    $cache->remember('key', null, fn() => spawn(fn() => $cache->update('key', fn() => 'new', $replace))->result() ? 'old' : null);
    same($replace ? 'new' : null, $cache->get('key'));
    $cache->delete('key');
    $cache->update('key', fn() => $cache->remember('key', null, fn() => 'old') ? 'new' : null, $replace);
    same(false, $cache->has('key'));
}

$cache->update('key', fn() => $cache->update('key', fn() => 'inner', true) ? 'outer' : null, true);
same(false, $cache->has('key'));

$row = scratch('row');
file_put_contents($row, '');
results(spawnMany(4, function ($worker) use ($cache, $row) {
    foreach (range(1, 25) as $_) {
        $worker === 0
            ? $cache->remember('row', null, fn() => strlen(file_get_contents($row)))
            : $cache->update('row', fn() => file_put_contents($row, '.', FILE_APPEND) ? strlen(file_get_contents($row)) : null, true);
    }
}));
same(75, $cache->remember('row', null, fn() => 75));
echo "ok\n";
?>
--EXPECT--
ok
