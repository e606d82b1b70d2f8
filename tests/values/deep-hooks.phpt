--TEST--
On a small stack, an object's hook may still throw, suspend, use the cache or end the script
--FILE--
<?php

ini_set('fiber.stack_size', '128K');
$cache = newCache();
$store = function (string $key) use ($cache): Fiber {
    $fiber = new Fiber(fn() => $cache->set($key, new HookedLink($key)));
    $fiber->start();
    return $fiber;
};

HookedLink::$whenWritten = fn() => throw new LogicException('not now');
throws(LogicException::class, fn() => $store('key'), 'not now');

HookedLink::$whenWritten = fn() => Fiber::suspend();
[$first, $second, $dropped] = array_map($store, ['first', 'second', 'dropped']);
$first->resume();
unset($dropped);
$second->resume();
same(['first' => 'first', 'second' => 'second'], array_map(fn($link) => $link->inner, $cache->getMany(['first', 'second', 'dropped'])));

HookedLink::$whenWritten = fn() => same(20, Nesting::loads($cache, 20));
same(true, $store('key')->getReturn());
HookedLink::$whenWritten = fn($link) => $cache->set('again', $link);
throws(Preheat\RecursionException::class, fn() => $store('key'), 'nested too deep for a stack of');

register_shutdown_function(function () use ($cache) {
    HookedLink::$whenWritten = null;
    same([true, 'last'], [$cache->set('last', new HookedLink('last')), $cache->get('last')->inner]);
    echo "ok\n";
});
ini_set('display_errors', '0');
ini_set('log_errors', '0');
HookedLink::$whenWritten = fn() => eval('class HookedLink {}');
$store('key');
echo "not reached\n";
?>
--EXPECT--
ok
