--TEST--
Symfony's get() loads once, and follows the cache contracts
--FILE--
<?php
use Preheat\Symfony\Adapter;
use Psr\Cache\InvalidArgumentException;
use Symfony\Component\Cache\Adapter\{ArrayAdapter, ChainAdapter, TraceableTagAwareAdapter};
use Symfony\Contracts\Cache\ItemInterface;

require __DIR__ . '/libraries.inc';
$pool = new Adapter(RedisServer::start()->dsn(), lockTtl: 60);
$never = fn() => throw new LogicException('must not run');

same(array_fill(0, 8, 'loaded'), stampede(fn($load) => $pool->get('a', $load)));
same([1, INF], [marks('load'), $pool->cache->ttl('a')]);
same([null, null], [$pool->get('absent', fn() => null), $pool->get('absent', $never)]);
throws(LogicException::class, fn() => $pool->get('failing', $never));
throws(ValueError::class, fn() => $pool->get('failing', fn() => throw new ValueError()));
throws(InvalidArgumentException::class, fn() => $pool->get('a:b', $never));
throws(InvalidArgumentException::class, fn() => $pool->get('a', $never, -1));

same('p', $pool->get('product', function (ItemInterface $item) {
    same(['product', false], [$item->getKey(), $item->isHit()]);
    $item->expiresAfter(500)->tag(['products', '7']);
    return 'p';
}));
between(400, 500, $pool->cache->ttl('product'));
$pool->save($pool->getItem('list')->set([7])->tag('7'));
$pool->saveDeferred($pool->getItem('page')->set('html')->tag('7'));
same(true, $pool->invalidateTags(['7']));
same([false, false, false, true], array_map($pool->hasItem(...), ['product', 'list', 'page', 'a']));

same(1, $pool->get('unsaved', function ($item, &$save) {
    $save = false;
    return 1;
}));
same(1, $pool->get('expired', fn($item) => $item->expiresAfter(0) ? 1 : 0));
same($never, $pool->get('closure', fn() => $never));
same(false, $pool->save($pool->getItem('closure')->set($never)));
same([false, false, false], array_map($pool->hasItem(...), ['unsaved', 'expired', 'closure']));
// Symfony's own adapters store these, so the old value must not stay.
foreach ([fn($item) => $item->set(STDIN), fn($item) => $item->set('new')->tag(array_map(strval(...), range(0, 10_000)))] as $overfill) {
    $pool->get('refused', fn() => 'old');
    same([false, false], [$pool->save($overfill($pool->getItem('refused'))), $pool->hasItem('refused')]);
}
same(['forced', 'forced'], [$pool->get('a', fn() => 'forced', INF), $pool->get('a', $never)]);
same([2, 2], [$pool->get('nested', fn() => $pool->get('nested', fn() => 1) + 1), $pool->get('nested', $never)]);

$pool->get('raced', fn() => $pool->delete('raced'));
same(false, $pool->hasItem('raced'));

same([true, false, true], [$pool->clear('nes'), $pool->hasItem('nested'), $pool->hasItem('a')]);
// More prefixes than a host has room to list.
$local = new Adapter(prefix: 'local:');
for ($user = 0; $user < 20_000; $user++) {
    check($local->clear("user_{$user}_"), 'a prefix is cleared');
}
same(3, (new TraceableTagAwareAdapter($pool))->get('traced', fn() => 3));
same([4, 4], [(new ChainAdapter([new ArrayAdapter(), $pool]))->get('chained', fn() => 4), $pool->get('chained', $never)]);
echo "ok\n";
?>
--EXPECT--
ok
