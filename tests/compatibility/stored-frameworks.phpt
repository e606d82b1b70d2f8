--TEST--
What a release's Laravel store and Symfony adapter stored is found under the same names
--FILE--
<?php
require __DIR__ . '/../frameworks/laravel.inc';

foreach (Release::with('frameworks.redis') as $release) {
    $redis = $release->redis('frameworks');
    $cache = laravel(['database.redis' => ['options' => ['prefix' => 'app:'], 'cache' => connection($redis)]])['cache'];
    equal(new KeptOrder(1), $cache->get('order'));
    same(42, $cache->increment('visits'));
    same('tagged', $cache->tags(['orders', 'user:1'])->get('latest'));
    $cache->tags('user:1')->flush();
    same(null, $cache->tags(['orders', 'user:1'])->get('latest'));
    same([false, true], [$cache->lock('import', 10)->acquire(), $cache->restoreLock('import', 'ann')->release()]);
    same(2, app(Illuminate\Cache\RateLimiter::class)->hit('login', 86_400));

    $pool = new Preheat\Symfony\Adapter($redis->dsn(), prefix: 'symfony:');
    equal(new KeptOrder(2), $pool->getItem('order')->get());
    $pool->invalidateTags(['orders']);
    same(false, $pool->hasItem('order'));
    // The wrapper's own format differs between versions of Symfony, and the fixture has that of Debian's.
    if (!getenv('PREHEAT_FRAMEWORKS')) {
        same('in a wrapper', (new Symfony\Component\Cache\Adapter\TagAwareAdapter($pool))->getItem('wrapped')->get());
    }
}
echo "ok\n";
?>
--EXPECT--
ok
