--TEST--
An image serves the first read of every worker on the host, until its entry ends
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
use Preheat\Cache;

$publish = fn(Fpm $fpm, int $version, ?string $dsn = null) => $fpm->run(function () use ($version, $dsn) {
    $cache = new Cache($dsn);
    $cache->setMany(ImageTrial::values($version), tags: ['tag']);
    foreach (array_keys(ImageTrial::values($version)) as $key) {
        Local::keep($cache, $key);
        ImageTrial::pin($cache, $key);
    }
    return getmypid();
});
$firstReadsHit = fn(Fpm $fpm, int $version) => $fpm->run(function () use ($version) {
    foreach (ImageTrial::values($version) as $key => $value) {
        check(ImageTrial::isHit(new Cache(), $key, $read), "the first read of {$key} is of an image");
        Samples::identical($value, $read, $key);
    }
    return getmypid();
});
$readsGive = fn(Fpm $fpm, array $values, ?string $dsn = null) => $fpm->run(function () use ($values, $dsn) {
    Samples::identical($values, (new Cache($dsn))->getMany(['rows', 'string', 'objects']));
    array_map(fn($key) => Samples::identical($values[$key] ?? null, (new Cache($dsn))->get($key)), ['rows', 'string', 'objects']);
});

// A worker that was running before the image was made.
$pair = Fpm::start(2);
$busy = $pair->send($pair->page(function () {
    mark('busy');
    awaitMark('published');
    return [ImageTrial::isHit(new Cache(), 'rows', $rows), $rows];
}));
awaitMark('busy');
$publish($pair, 1);
mark('published');
same(serialize([[true, ImageTrial::values(1)['rows']]]), $busy->body());

$host = new Host(['preheat.shm_size' => '4M']);
$first = Fpm::start(ini: $host->ini, pool: ['pm.max_requests = 1']);
check($publish($first, 1) !== $firstReadsHit($first, 1), 'the worker was recycled');
same(4 << 20, $first->run(fn() => (new Cache())->stats()['image_capacity']), 'the default of image_size');

// The first master has decided the size.
$second = Fpm::start(ini: ['preheat.image_size' => '1M'] + $host->ini);
$firstReadsHit($second, 1);
$publish($second, 2);
$firstReadsHit($first, 2);
$first->stop();
$second->stop();
$fpm = Fpm::start(ini: $host->ini);
$firstReadsHit($fpm, 2);

$host->run(fn() => (new Cache())->setMany(ImageTrial::values(3)));
$readsGive($fpm, ImageTrial::values(3));
$publish($fpm, 4);
$host->run(fn() => (new Cache())->invalidateTags('tag'));
$readsGive($fpm, []);
$publish($fpm, 5);
$host->run(fn() => (new Cache())->clear());
$readsGive($fpm, []);

$fpm->run(function () {
    $cache = new Cache(jitter: 0);
    eventually(fn() => $cache->set('brief', Samples::row(1), 0.3) && ImageTrial::pinIfPossible($cache, 'brief'));
    pause(0.35);
    same(null, $cache->get('brief'), 'an expired value that this request has pinned');
});
same(null, $fpm->run(fn() => (new Cache())->get('brief')));

$dsn = RedisServer::start()->dsn();
$publish($fpm, 6, $dsn);
(new Cache($dsn))->setMany(ImageTrial::values(7));
pause(1);
$readsGive($fpm, ImageTrial::values(7), $dsn);
$publish($fpm, 8, $dsn);
(new Cache($dsn))->invalidateTags('tag');
pause(1);
$readsGive($fpm, [], $dsn);
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
