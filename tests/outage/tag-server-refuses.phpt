--TEST--
While only a tag's server refuses writes, the others keep what they know, and no write counts on that tag
--FILE--
<?php
use Preheat\{Cache, ConnectionException};
use Preheat\Internal\Adapter;

$ring = Ring::start(2);
[$well, $full] = $ring->nodes;
$cache = new Cache($ring->dsn(), local: false);
$namesOn = fn($node, $start) => array_map(fn($key) => substr($key, strlen($start)), $node->call('KEYS', "{$start}*"));
$cache->setMany(array_fill_keys(array_map(fn($id) => "k{$id}", range(1, 80)), 'old'));
[[$raced, $touched, $reloaded, $new], [$onFull]] = [$namesOn($well, 'preheat:'), $namesOn($full, 'preheat:')];
$cache->set('probe', 1, 60, tags: array_map(fn($id) => "t{$id}", range(1, 40)));
[[$wellTag], [$fullTag, $briefTag, $failedTag]] = [$namesOn($well, "preheat:\0tag:"), $namesOn($full, "preheat:\0tag:")];
$cache->delete($raced, $new);
$cache->set($touched, 1, 60, tags: [$briefTag]);
$cache->setMany([$reloaded => 1, $onFull => 1], tags: [$wellTag]);
$full->call('CONFIG', 'SET', 'maxmemory', 1);

same([true, false], [$cache->invalidate($reloaded, $onFull), $cache->has($onFull)]);
$cache->remember($reloaded, null, fn() => 2);
$cache->remember($raced, null, function ($key, $entry) use ($cache, $fullTag, $wellTag) {
    $entry->addTags($wellTag);
    same(true, $cache->invalidateTags($fullTag, $wellTag));
    return 'from before the invalidation';
});
same([], $cache->getMany([$raced, $reloaded]));
same(false, Adapter::rewrite($cache, $touched, 1_000_000), 'a longer life than its tag can be given');

// The invalidation waits for its replay, and the server still has the old token.
$full->call('CONFIG', 'SET', 'maxmemory', 0);
$full->call('ACL', 'SETUSER', 'default', '-del', '-unlink', '-eval', '-evalsha');
same(false, $cache->invalidateTags($failedTag));
$full->call('ACL', 'SETUSER', 'default', '+eval', '+evalsha');
same(false, Adapter::add($cache, $new, 1, null, [$failedTag]));
throws(ConnectionException::class, fn() => Adapter::increment($cache, $new, 1, null, [$failedTag]), 'replayed');
$full->call('ACL', 'SETUSER', 'default', '+@all');
eventually(fn() => Adapter::add($cache, $new, 1, null, [$failedTag]), 'the replay');
same([false, 2], [$cache->add($new, 5), $cache->increment($new)]);
echo "ok\n";
?>
--EXPECT--
ok
