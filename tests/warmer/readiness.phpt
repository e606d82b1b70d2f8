--TEST--
The probe answers 503 until the hot set is cached, preloads it, and then stays ready
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
require __DIR__ . '/../../php/vendor/autoload.php';

use Preheat\Cache;
use Preheat\Warming\Readiness;

$redis = RedisServer::start();
[$dsn, $autoload] = [$redis->dsn(), __DIR__ . '/../../php/vendor/autoload.php'];
$fpm = Fpm::start(2);
$probe = fn() => $fpm->run(function () use ($dsn, $autoload) {
    require $autoload;
    ob_start();
    (new Preheat\Warming\Readiness(new Preheat\Cache($dsn), fn() => range(1, 10), preload: true))->respond();
    return [http_response_code(), ob_get_clean()];
});
$cache = new Cache($dsn, local: false);
$cache->setMany(array_fill(1, 8, 'x'));
same([503, '{"isReady":false,"keys":10,"cached":8}'], $probe());
eventually(fn() => $fpm->run(fn() => (new Preheat\Cache($dsn))->stats()['coherence']) === 'tracking');
$cache->set('9', 'x');
// An invalidation that arrived after the preload would remove the local entry.
eventually(fn() => $fpm->run(fn() => (new Preheat\Cache($dsn))->stats()['invalidations']) === 1);
same(200, $probe()[0]);
$stats = $fpm->run(function () use ($dsn) {
    ($cache = new Preheat\Cache($dsn))->getMany(range(1, 9));
    return $cache->stats();
});
same([9, 0, 0], [$stats['shared_hits'], $stats['remote_hits'], $stats['misses']]);

same(true, (new Readiness($cache, fn() => []))->check()->isReady);
same(false, (new Readiness($cache, fn() => [1], minKeys: 2))->check()->isReady);
$redis->stop();
same(200, $probe()[0]);
same(false, (new Readiness($cache, fn() => [1]))->check()->isReady);
echo "ok\n";
?>
--EXPECT--
ok
