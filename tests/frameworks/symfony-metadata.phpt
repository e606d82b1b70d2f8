--TEST--
Symfony's items carry tags, expiry and load time, so its wrappers hit and expire with the pool
--INI--
zend.assertions=1
--FILE--
<?php
use Preheat\Symfony\Adapter;
use Symfony\Component\Cache\Adapter\{ArrayAdapter, ChainAdapter, FilesystemAdapter, ProxyAdapter, TagAwareAdapter};
use Symfony\Component\Cache\CacheItem;

require __DIR__ . '/libraries.inc';
require __DIR__ . '/symfony-steps.inc';
$redis = RedisServer::start();
$never = fn() => throw new LogicException('must not run');
$slow = function (CacheItem $item): string {
    $item->expiresAfter(500)->tag(['red', '7']);
    pause(0.02);
    return 'p';
};

foreach ([[$redis->dsn()], [$redis->dsn(), 'local' => false], [$redis->dsn(), 'earlyRefresh' => 2], [null]] as $index => $arguments) {
    $pool = new Adapter(...$arguments, prefix: "pool{$index}:");
    $pool->get('product', $slow, null, $computed);
    // Later reads come from decoded values.
    for ($read = 0; $read < 5; $read++) {
        same('p', $pool->get('product', $never, metadata: $given));
        foreach ([$given, $pool->getItem('product')->getMetadata(), [...$pool->getItems(['product'])]['product']->getMetadata()] as $metadata) {
            same([['7' => '7', 'red' => 'red'], $computed['ctime']], [$metadata['tags'], $metadata['ctime']]);
            between($computed['expiry'] - 30, $computed['expiry'] + 30, $metadata['expiry']);
        }
    }
    between(20, 60_000, $computed['ctime']);
    same('p', $pool->cache->get('product'));
    $pool->save($pool->getItem('product')->set('q')->tag('green'));
    for ($read = 0; $read < 5; $read++) {
        same(['q', ['tags' => ['green' => 'green']]], [$pool->getItem('product')->get(), $pool->getItem('product')->getMetadata()]);
    }
    $pool->invalidateTags(['green']);
    same([false, []], [$pool->getItem('product')->isHit(), $pool->getItem('product')->getMetadata()]);

    foreach (['direct' => $pool, 'proxied' => new ProxyAdapter($pool, 'proxy')] as $key => $inner) {
        $tagged = new TagAwareAdapter($inner, null, 0);
        same(['p', 'p', 1, 1], [$tagged->get($key, $slow), $tagged->get($key, $never), $tagged->get('plain', fn() => 1), $tagged->get('plain', $never)]);
        equal(['red' => 'red', '7' => '7'], $tagged->getItem($key)->getMetadata()['tags']);
        same([true, false, true], [$tagged->invalidateTags(['red']), $tagged->hasItem($key), $tagged->hasItem('plain')]);
    }
}

// A chain's upper tier lets go when the entry expires, however it was read.
$pool = new Adapter($redis->dsn());
$reads = ['get' => fn($chain) => $chain->get('get', fn() => 1), 'one' => fn($chain) => $chain->getItem('one'), 'many' => fn($chain) => [...$chain->getItems(['many'])]];
$tier = new ArrayAdapter();
foreach ($reads as $key => $read) {
    $pool->get($key, fn($item) => $item->expiresAfter(500) ? 1 : 0);
    $read(new ChainAdapter([$tier, $pool]));
    between(time() + 400, time() + 502, (fn() => $this->expiries[$key])->call($tier));
}

// A proxy packs metadata into the value that it saves, and leaves it to the pool's get() to unpack.
[$proxy, $lower] = [new ProxyAdapter($pool, 'packed'), new FilesystemAdapter('', 0, scratch('lower'))];
$lower->get('copied', fn($item) => $item->expiresAfter(500) ? 'plain' : '');
$chain = new ChainAdapter([$proxy, $lower]);
same(['plain', 'plain', 'plain'], [$chain->getItem('copied')->get(), $chain->get('copied', $never), $proxy->get('copied', $never, 0, $given)]);
between(time() + 400, time() + 502, $given['expiry']);

// $beta weighs the load time against the time left.
$pool->get('early', $slow);
same(['p', 'p', 'new'], [$pool->get('early', $never), $pool->get('early', $never, 0), $pool->get('early', fn($item) => $item->isHit() ? 'new' : '', 1e18)]);
Preheat\Internal\ItemMetadata::set($pool->cache, 'due', 'old', 500, [], 250_000);
$redis->call('PEXPIRE', 'preheat:due', 100_000);
eventually(fn() => $pool->cache->ttl('due') <= 100, 'the new deadline');
same('old', $pool->get('due', $never, 0));
eventually(fn() => $pool->get('due', fn() => 'new') === 'new', 'an early refresh');

// What warming stores has the same metadata, and a wildcard leaves the keys of sub-namespaces alone.
$pool->define('*_1', $slow);
$tenant = $pool->withSubNamespace('t*')->define('order_*', fn($item) => $item->getKey());
$report = (new Preheat\Warmer($pool->cache))->warm(['warm_1', 'other:warm_1', 't*:order_2', 'tx:order_2']);
same([2, 1, 1], [$report->warmed, $report->skipped, $report->unmatched]);
same([['tags', 'expiry', 'ctime'], 'order_2'], [array_keys($pool->getItem('warm_1')->getMetadata()), $tenant->get('order_2', $never)]);

// Sub-namespaces have their own keys, and share tags.
[$a, $b] = [$pool->withSubNamespace('a'), $pool->withSubNamespace('a')->withSubNamespace('b')];
$fill = fn() => array_map(fn($pool, $value) => $pool->get('k', fn($item) => $item->tag('t') ? $value : 0), [$pool, $a, $b], [1, 2, 3]);
$held = fn() => array_map(fn($pool) => $pool->hasItem('k'), [$pool, $a, $b]);
same([[1, 2, 3], true, [true, true, false]], [$fill(), $b->clear(), $held()]);
same([[1, 2, 3], true, [true, false, false]], [$fill(), $a->clear(), $held()]);
same([[1, 2, 3], true, [false, false, false]], [$fill(), $b->invalidateTags(['t']), $held()]);
throws(Symfony\Component\Cache\Exception\InvalidArgumentException::class, fn() => $pool->withSubNamespace('a:b'), 'reserved');
throws(Preheat\Psr\InvalidArgumentException::class, fn() => $pool->withSubNamespace(''));
$interface = Symfony\Contracts\Cache\NamespacedPoolInterface::class;
same(interface_exists($interface), $pool instanceof $interface);

// A tag longer than the cache's limit still works.
$pool->get('long', fn($item) => $item->tag(str_repeat('t', 5000)) ? 1 : 0);
same([true, true, false], [$pool->hasItem('long'), $pool->invalidateTags([str_repeat('t', 5000)]), $pool->hasItem('long')]);

// A write that does not reach Redis is logged.
$pool->setLogger($records = new Records());
$item = $pool->getItem('a');
$redis->stop();
same([false, false, false, false], [$pool->save($item), $pool->delete('a'), $pool->invalidateTags(['t']), $pool->clear()]);
$messages = ['Failed to save key "{key}"', 'Failed to delete key "{key}".', 'Failed to invalidate tags.', 'Failed to clear the cache.'];
same($messages, array_column($records->taken, 1));
echo "ok\n";
?>
--EXPECT--
ok
