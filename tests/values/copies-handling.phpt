--TEST--
Nothing that PHP does to a worker copy changes what is read
--FILE--
<?php
$cache = newCache();
$cache->set('row', Samples::row(1));
// Some handlings write into an ordinary array that is shared, as the literals in a row are.
$unshared = fn() => unserialize(serialize(Samples::row(1)));
foreach (Handling::all() as $name => $handle) {
    Samples::workerCopy($cache, 'row');
    Samples::identical($handle($unshared), $handle(fn() => $cache->get('row')), $name);
    same(Samples::row(1), $cache->get('row'), "the row after '{$name}'");
}

// A hit allocates nothing, whatever the size.
$cache->set('list', array_map(Samples::row(...), range(1, 500)));
Samples::workerCopy($cache, 'list');
$before = memory_get_usage();
$list = $cache->get('list');
same($before, memory_get_usage());

// A fork goes on with its parent's copies, and each sees the other's writes.
same(Samples::row(1), spawn(function () use ($cache) {
    $row = $cache->get('row');
    $cache->set('row', Samples::row(2));
    Samples::workerCopy($cache, 'row');
    return $row;
})->result());
same(Samples::row(2), $cache->get('row'));
echo "ok\n";
?>
--EXPECT--
ok
