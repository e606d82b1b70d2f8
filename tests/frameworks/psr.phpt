--TEST--
The PSR adapters, past what the conformance suites ask
--FILE--
<?php
use Preheat\Cache;
use Preheat\Psr\{CachePool, SimpleCache};

require __DIR__ . '/libraries.inc';
$cache = new Cache(ttl: 500);
$simple = new SimpleCache($cache);
$pool = new CachePool($cache);

$simple->set('null', null);
between(400, 500, $cache->ttl('null'));
same(['null' => null, 'none' => 'default'], $simple->getMultiple(['null', 'none'], 'default'));
same([true, false], [$pool->getItem('null')->isHit(), $pool->getItem('none')->isHit()]);
same(true, (new SimpleCache($cache, allowReserved: true))->set('user:1', 1));
throws(Psr\SimpleCache\InvalidArgumentException::class, fn() => $simple->get(str_repeat('k', 4097)), '4096');
throws(Psr\SimpleCache\InvalidArgumentException::class, fn() => $simple->set('a', fn() => 1), 'Closure');
throws(Psr\Cache\InvalidArgumentException::class, fn() => $pool->save($pool->getItem('a')->set(STDIN)), 'resource');
throws(Psr\Cache\InvalidArgumentException::class, fn() => $pool->getItem('a')->expiresAt('tomorrow'));

foreach (['1' => 100, '2' => 100, '3' => 900, '4' => -1] as $key => $ttl) {
    $pool->saveDeferred($pool->getItem("{$key}")->set($key)->expiresAfter($ttl));
}
same([false, true], [$cache->has('1'), $pool->commit()]);
same([1 => 1, 2 => 2, 3 => 3], $cache->getMany(['1', '2', '3', '4']));
between(1, 100, $cache->ttl('2'));
between(800, 900, $cache->ttl('3'));

// An item loses no part of a second to batching, unless another in its batch ends sooner.
$end = new DateTimeImmutable('+100 seconds +900 milliseconds');
$pool->save($pool->getItem('exact')->set(1)->expiresAt($end));
check($cache->ttl('exact') + microtime(true) > (float) $end->format('U.u') - 0.1, 'the item lives until its expiry');

$pool->saveDeferred($pool->getItem('1')->set(fn() => 1));
$pool->saveDeferred($pool->getItem('2')->set('kept'));
throws(Psr\Cache\InvalidArgumentException::class, $pool->commit(...), 'Closure');
same([2 => 'kept'], $cache->getMany(['1', '2']));
echo "ok\n";
?>
--EXPECT--
ok
