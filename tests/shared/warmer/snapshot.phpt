--TEST--
A snapshot keeps deadlines, overwrites nothing, revives no tag and refuses damage
--FILE--
<?php
use Preheat\Snapshot;

$cache = newCache();
$snapshot = new Snapshot($cache, $path = scratch('snapshot'));
$counts = fn(array $result) => [$result['stored'], $result['kept'], $result['expired'], $result['void']];
$values = ['null' => null, "bytes\0\xFF" => [1.5, 'é'], 7 => false] + array_fill_keys(range(100, 699), 'many');
$cache->setMany($values, 1000);
$cache->set('forever', 1, INF);
$cache->set('newer', 'old');
$cache->set('loading', 'old');
$cache->set('kept tag', 1, tags: ['a']);
$cache->set('invalidated tag', 1, tags: ['a', 'b']);
$cache->set('invalidated before', 1, tags: ['c']);
$cache->invalidateTags('c');
same(608, $snapshot->save()['entries']);
same(0o600, fileperms($path) & 0o777);

$cache->delete('forever', 'loading', 'kept tag', 'invalidated tag', ...array_map(strval(...), array_keys($values)));
$cache->set('newer', 'new');
$cache->invalidateTags('b');
$left = 1000 - 0.2;
pause(0.2);
$cache->remember('loading', null, function () use ($snapshot, $counts) {
    same([605, 2, 0, 1], $counts($snapshot->load(trustTags: true)));
    return 'new';
});
same($values, $cache->getMany(array_keys($values)));
same(['newer' => 'new', 'loading' => 'new', 'kept tag' => 1], $cache->getMany(['newer', 'loading', 'kept tag', 'invalidated tag']));
between(900, $left + 0.01, $cache->ttl('null'));
same(INF, $cache->ttl('forever'));

// A store that has lost the tags cannot show that they are unchanged.
$cache->clear();
same([606, 0, 0, 2], $counts($snapshot->load()));
same([2, 606, 0, 0], $counts($snapshot->load(trustTags: true)));
same(1, $cache->get('kept tag'));
$cache->invalidateTags('a');
same(false, $cache->has('kept tag'));

$whole = file_get_contents($path);
throws(LogicException::class, fn() => $snapshot->save(progress: fn() => throw new LogicException()));
same([$path], glob("{$path}*"));
same($whole, file_get_contents($path));
$cache->clear();
throws(ValueError::class, fn() => $snapshot->load(maxAge: 0.1), 'seconds old');
foreach ([substr($whole, 0, -1), substr_replace($whole, ~$whole[-12], -12, 1), "{$whole}x"] as $damaged) {
    file_put_contents($path, $damaged);
    throws(ValueError::class, fn() => $snapshot->load(), 'it is damaged');
}
same([], $cache->getMany(array_keys($values)));

eventually(fn() => $cache->setMany(['lasts' => 1]) && $cache->set('brief', 1, 0.3) && $snapshot->save(['brief', 'lasts', 'absent'])['entries'] === 2);
pause(0.35);
same([0, 1, 1, 0], $counts($snapshot->load()));
echo "ok\n";
?>
--EXPECT--
ok
