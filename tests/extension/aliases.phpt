--TEST--
A class that moved to Preheat\Internal still answers to its released name
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
use Preheat\Cache;

check(class_exists('Preheat\Job', false), 'the released name needs no autoloader');
same('Preheat\Internal\Job', (new ReflectionClass('Preheat\Job'))->name);
same('void', (string) (new ReflectionMethod('Preheat\Job', '__invoke'))->getReturnType());
throws(Error::class, fn() => new Preheat\Job(), 'Call to private Preheat\Internal\Job::__construct()');

// A Job is only seen in the trace of a refresh that runs after the response.
$seen = scratch('seen');
$fpm = Fpm::start();
$fpm->run(function () use ($seen) {
    $cache = new Cache(staleTtl: 600);
    $cache->set('key', 'old', 0.001);
    eventually(fn() => !$cache->has('key'), 'the entry is stale');
    $cache->remember('key', 60, function () use ($seen) {
        $jobs = array_filter(array_column(debug_backtrace(), 'object'), fn($object) => $object instanceof Preheat\Job);
        $typed = fn(Preheat\Job $job): Preheat\Job => $job;
        file_put_contents($seen, $typed(end($jobs))::class);
        mark('refreshed');
    });
});
awaitMark('refreshed');
same('Preheat\Internal\Job', file_get_contents($seen));
echo "ok\n";
?>
--EXPECT--
ok
