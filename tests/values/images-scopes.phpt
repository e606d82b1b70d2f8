--TEST--
A cache is never served an image that its address, prefix or options rule out
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
use Preheat\Cache;

[$redis, $other] = [RedisServer::start(), RedisServer::start()];
$scopes = [
    'memory' => [],
    'a prefix' => ['prefix' => 'a:'],
    'a longer prefix' => ['prefix' => 'a:b'],
    'Redis' => ['dsn' => $redis->dsn()],
    'Redis and a prefix' => ['dsn' => $redis->dsn(), 'prefix' => 'a:'],
    'another Redis' => ['dsn' => $other->dsn()],
    'JSON' => ['dsn' => $redis->dsn(), 'prefix' => 'json:', 'codec' => 'json'],
];
$fpm = Fpm::start();
$fpm->run(function () use ($scopes) {
    foreach ($scopes as $name => $options) {
        $cache = new Cache(...$options);
        same(null, $cache->get('key'), "the key of {$name} before it is set");
        $cache->set('key', [$name]);
        Local::keep($cache, 'key');
    }
});
$fpm->run(function () use ($scopes) {
    foreach ($scopes as $name => $options) {
        same([$name], ImageTrial::pin(new Cache(...$options), 'key'));
    }
});

// Neither codec reads the other's entry, though the other has an image of it.
$fpm->run(function () use ($scopes) {
    foreach ([['native', 'json'], ['json', 'native']] as [$writer, $reader]) {
        foreach (['memory', 'Redis'] as $scope) {
            $cache = new Cache(...$scopes[$scope], codec: $writer);
            $cache->set("by {$writer}", ['a' => 1]);
            Local::keep($cache, "by {$writer}");
            ImageTrial::pin($cache, "by {$writer}");
            same(null, (new Cache(...$scopes[$scope], codec: $reader))->get("by {$writer}"), "{$reader} in {$scope}");
        }
    }
});

$fpm->run(function () use ($scopes) {
    foreach ([['local' => false], ['remoteOnly' => ['k*']]] as $options) {
        ImageTrial::pin(new Cache(...$scopes['Redis']), 'key');
        $cache = new Cache(...$scopes['Redis'], ...$options);
        $before = $cache->stats();
        same([['Redis'], ['Redis'], ['key' => ['Redis']]], [$cache->get('key'), $cache->remember('key', null, fn() => 'loaded'), $cache->getMany(['key'])]);
        $after = $cache->stats();
        same([0, 3], [$after['worker_hits'] - $before['worker_hits'], $after['remote_hits'] - $before['remote_hits']], shown($options));

        $cache->set('kept out', Samples::row(1));
        same(null, ImageTrial::pinIfPossible($cache, 'kept out'));
        same($before['image_entries'], $cache->stats()['image_entries'], 'the images');
    }
});
same('', logged());

$objects = ImageTrial::values(1)['objects'];
$fpm->run(function () use ($objects) {
    (new Cache())->set('objects', $objects);
    ImageTrial::pin(new Cache(), 'objects');
});
// Before and after a cache that allows everything has built the classes in this request.
$fpm->run(function () use ($objects) {
    foreach ([1, 2] as $round) {
        foreach ([false, [Carrier::class], [stdClass::class]] as $allowed) {
            $cache = new Cache(allowedClasses: $allowed);
            same([null, []], [$cache->get('objects'), $cache->getMany(['objects'])], shown($allowed));
        }
        foreach ([true, [Carrier::class, stdClass::class]] as $allowed) {
            check(ImageTrial::isHit(new Cache(allowedClasses: $allowed), 'objects', $read), 'the image is still there');
            Samples::identical($objects, $read);
        }
    }
});
contains('not in allowedClasses', logged());
echo "ok\n";
?>
--EXPECT--
ok
