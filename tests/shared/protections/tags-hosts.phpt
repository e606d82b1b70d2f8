--TEST--
Tags reach other hosts, and a token that Redis loses invalidates its keys for good
--SKIPIF--
<?php needsRedis();
--FILE--
<?php
$cache = newCache();
$cache->set('a', 1, tags: ['first']);
$cache->set('b', 2, tags: ['second']);
foreach (range(1, 5) as $_) {
    same(['a' => 1, 'b' => 2], $cache->getMany(['a', 'b']));
}
(new Host())->run(fn() => newCache()->invalidateTags('first'));
eventually(fn() => !$cache->has('a'));

same(1, foreign('DEL', unique(':') . "\0tag:second"));
eventually(fn() => !$cache->has('b'));
$cache->set('c', 3, tags: ['second']);
same(['c' => 3], $cache->getMany(['a', 'b', 'c']));
echo "ok\n";
?>
--EXPECT--
ok
