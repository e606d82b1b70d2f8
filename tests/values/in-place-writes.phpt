--TEST--
What PHP writes into a cached array in place reaches neither the cache nor another holder
--FILE--
<?php
foreach (Placement::cases() as $placement) {
    $trial = new WriteTrial($placement, Samples::row(1));
    $trial->store();
    $trial->writeInPlace();
}

// Equal arrays in one value are separate arrays, as they are after unserialize().
$cache = newCache();
$cache->set('arrays', [Samples::row(1), Samples::row(1)]);
$cache->set('objects', [new Carrier(Samples::row(1)), new Carrier(Samples::row(1))]);
foreach (InPlaceWriters::all() as $name => $write) {
    [$first, $second] = Samples::workerCopy($cache, 'arrays');
    $write(fn() => $first);
    same(Samples::row(1), $second, "the other array after '{$name}'");
    [$first, $second] = Samples::workerCopy($cache, 'objects');
    $write(fn() => $first->open);
    same(Samples::row(1), $second->open, "the other object's array after '{$name}'");
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
