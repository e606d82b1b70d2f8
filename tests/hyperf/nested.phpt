--TEST--
A #[Cacheable] and a #[Remember] method with one key may call each other, and a method that remembers itself is refused
--SKIPIF--
<?php require __DIR__ . '/shop.inc'; needsHyperf();
--FILE--
<?php
require __DIR__ . '/shop.inc';

(new HyperfShop())->inside(function ($container) {
    $service = $container->get(Shop\Annotated::class);
    $never = fn() => throw new LogicException('must not run');
    foreach ([1 => ['cacheable', 'remember'], 2 => ['remember', 'cacheable']] as $id => [$outer, $inner]) {
        same('value', $service->{$outer}($id, fn() => $service->{$inner}($id, fn() => 'value')));
        same(['value', 'value'], [$service->cacheable($id, $never), $service->remember($id, $never)]);
    }
    $cache = $container->get(Preheat\Cache::class);
    $outer = fn() => $cache->remember('item:4', null, fn() => 'inner') . ' and outer';
    same(['inner and outer', 'inner and outer'], [$service->cacheable(4, $outer), $service->cacheable(4, $never)]);
    throws(Preheat\RecursionException::class, fn() => $service->remember(3, fn() => $service->remember(3, $never)));
});
echo "ok\n";
--EXPECT--
ok
