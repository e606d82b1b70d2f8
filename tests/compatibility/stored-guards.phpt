--TEST--
A release's Bloom filter, locks and rate limiter still hold
--FILE--
<?php
use Preheat\{BloomFilter, Lock, RateLimiter};

foreach (Release::all() as $release) {
    $dsn = $release->redis('guards')->dsn();

    $filter = new BloomFilter($dsn, 'products', 200);
    eventually($filter->isReady(...));
    $passing = fn(array $keys) => array_filter($keys, fn($key) => eventually($filter->isReady(...)) && $filter->mightContain("$key"));
    same([...range(1, 100), 'added later'], $passing([...range(1, 100), 'added later']));
    between(0, 5, count($passing(range(101, 1000))), 'the false positives');
    $filter->add('added now');
    same(['added now', 1], $passing(['added now', 1]));

    $import = new Lock($dsn, 'import');
    same(['ann', false, false], [$import->currentOwner(), $import->acquire(), $import->acquireShared()]);
    $anns = new Lock($dsn, 'import', owner: 'ann');
    same([true, true, true], [$anns->isHeld(), $anns->renew(), $anns->release()]);
    same(true, $import->acquire());

    $report = new Lock($dsn, 'report');
    same([true, true], [$report->acquireShared(), $report->release()]);
    foreach (['bob', 'eve'] as $reader) {
        same(false, $report->acquire());
        same(true, (new Lock($dsn, 'report', owner: $reader))->release());
    }
    same(true, $report->acquire());

    // Two of its five tokens are left.
    $limiter = new RateLimiter($dsn, 'mail', 1 / Recorder::LONG, burst: 5);
    same([false, true, false], [$limiter->tryTake(3), $limiter->tryTake(2), $limiter->tryTake()]);
}
echo "ok\n";
?>
--EXPECT--
ok
