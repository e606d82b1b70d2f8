--TEST--
A failed batch does not pass off its invalidated keys as fresh
--FILE--
<?php
$cache = newCache();
$cache->set('invalidated', 'old', tags: ['tag']);
$cache->invalidateTags('tag');
$calls = 0;
$warmer = (new Preheat\Warmer($cache))->register('*', function (array $keys) use (&$calls) {
    return ++$calls === 1 ? throw new RuntimeException('deadlock') : array_fill_keys($keys, 'new');
});
$report = $warmer->warm(['invalidated', 'missing']);
same([2, 0], [$report->warmed, $report->skipped]);
same(['invalidated' => 'new', 'missing' => 'new'], $cache->getMany(['invalidated', 'missing']));
echo "ok\n";
?>
--EXPECT--
ok
