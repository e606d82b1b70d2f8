--TEST--
Invalidating a tag makes every key that has it a miss, at every level
--FILE--
<?php
$cache = newCache();
$cache->set('product', 'a', tags: ['row:1']);
$cache->remember('listing', null, fn() => ['b'], ['row:1', 'row:2']);
$cache->remember('page', null, fn($key, $entry) => $entry->addTags('row:1') ? 'c' : null);
$cache->rememberMany(['x', 'y'], null, fn() => ['x' => 1], ['row:2']);
$cache->setMany(['other' => 'd'], tags: [3, "\0{binary}"]);
$all = ['product' => 'a', 'listing' => ['b'], 'page' => 'c', 'x' => 1, 'y' => null, 'other' => 'd'];
foreach (range(1, 5) as $_) {
    same($all, $cache->getMany(array_keys($all)));
}

check(spawn(fn() => $cache->invalidateTags('row:1', 'never used'))->result(), 'the tags were invalidated');
same(['x' => 1, 'y' => null, 'other' => 'd'], $cache->getMany(array_keys($all)));
same([false, null], [$cache->has('page'), $cache->ttl('page')]);
same('new', $cache->remember('page', null, fn($key, $entry) => $entry->addTags('row:1') ? 'new' : null));
same('new', $cache->get('page'));
check($cache->add('product', 'added'), 'an invalidated entry does not stop add');

same([2, false], [$cache->increment('x'), $cache->add('x', 0)]);
$cache->invalidateTags('row:2', '3');
same([[], 1], [$cache->getMany(['x', 'y', 'other']), $cache->increment('x')]);

$report = (new Preheat\Warmer($cache))->register('*', fn($keys) => array_fill_keys($keys, 'warm'))->warm(['other', 'page']);
same([1, 1, 'warm'], [$report->warmed, $report->skipped, $cache->get('other')]);

throws(ValueError::class, fn() => $cache->set('key', 1, tags: ['']), 'tag');
throws(TypeError::class, fn() => $cache->set('key', 1, tags: [[]]));
throws(ValueError::class, fn() => $cache->set('key', 1, tags: range(1, 10_001)), 'at most');
$cache->remember('report', null, fn($key, $entry) => $entry->addTags(...array_fill(0, 10_001, 'repeated')) ? 1 : 0);
same(1, $cache->get('report'));
echo "ok\n";
?>
--EXPECT--
ok
