--TEST--
A release's entries keep their lifetimes, tags, grace and leases
--FILE--
<?php
use Preheat\{Cache, Metrics, TimeoutException};

$failing = fn() => throw new RuntimeException('no database');
foreach (Release::all() as $release) {
    foreach ([false, true] as $local) {
        $dsn = $release->redis('entries')->dsn();
        $cache = new Cache($dsn, local: $local, staleIfError: 86_400);

        same(['expiring' => 'for a day', 'absent' => null, 'hot' => 1], $cache->getMany(['expiring', 'absent', 'hot']));
        between(86_000, 86_400, $cache->ttl('expiring'));
        same(42, $cache->increment('counter'));

        same('fresh', $cache->get('graceful'));
        between(3200, 3600, $cache->ttl('graceful'), 'the TTL without the grace');
        same('a miss', $cache->get('stale', 'a miss'));
        same('old', $cache->remember('stale', null, $failing));

        equal(new KeptOrder(1), $cache->get('tagged'));
        same(['orders', 'user:1'], array_column(Metrics::inspect($cache, 'tagged')['entry']['tags'], 'name'));
        same('invalidated', Metrics::inspect($cache, 'invalidated')['entry']['state']);
        $tagged = fn() => array_keys($cache->getMany(['tagged', 'tagged-too', 'invalidated', 'graceful']));
        same(['tagged', 'tagged-too', 'graceful'], $tagged());
        $cache->invalidateTags('user:1');
        same(['tagged-too', 'graceful'], $tagged());
        $cache->invalidateTags('orders');
        same([], $tagged());

        same('loading', Metrics::inspect($cache, 'loading')['lease']['state']);
        $impatient = new Cache($dsn, local: $local, lockWait: 0.05);
        throws(TimeoutException::class, fn() => $impatient->remember('loading', null, fn() => 'a second load'));

        $reloading = Metrics::inspect($cache, 'reloading');
        same(['loading', 'stale'], [$reloading['lease']['state'], $reloading['entry']['state']]);
        same('old', (new Cache($dsn, local: $local, staleTtl: 86_400))->remember('reloading', null, $failing));

        same('overdue', Metrics::inspect($cache, 'abandoned')['lease']['state']);
        same('taken over', $cache->remember('abandoned', null, fn() => 'taken over'));
        same('taken over', $cache->get('abandoned'));
    }
}
echo "ok\n";
?>
--EXPECT--
ok
