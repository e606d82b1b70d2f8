--TEST--
A loader that allows reentry may ask for its own key, and only its own value is stored
--FILE--
<?php
use Preheat\Internal\Adapter;
use Preheat\RecursionException;

$cache = newCache();
$outer = $cache->remember('a', null, function () use ($cache) {
    Adapter::allowReentry();
    $inner = $cache->rememberMany(['b', 'a'], null, fn($keys) => array_fill_keys($keys, 'inner'));
    same([['b' => 'inner', 'a' => 'inner'], ['b' => 'inner']], [$inner, $cache->getMany(['a', 'b'])]);
    throws(RecursionException::class, fn() => $cache->remember('a', null, fn() => $cache->remember('a', null, fn() => 1)));
    return 'outer';
});
same(['outer', 'outer'], [$outer, $cache->get('a')]);

$cache->remember('c', null, function () use ($cache) {
    Adapter::allowReentry();
    $cache->delete('c');
    return $cache->remember('c', null, fn() => 'from before the delete');
});
same(false, $cache->has('c'));
throws(RecursionException::class, fn() => $cache->remember('d', null, fn() => $cache->remember('d', null, fn() => 1)));
echo "ok\n";
?>
--EXPECT--
ok
