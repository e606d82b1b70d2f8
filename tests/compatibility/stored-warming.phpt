--TEST--
A release's schedules, ramps and readiness carry on
--FILE--
<?php
use Preheat\{Cache, Warmer};
use Preheat\Warming\{Ramp, RampRules, Readiness, RunStatus, Schedule};

require __DIR__ . '/../../php/vendor/autoload.php';

foreach (Release::all() as $release) {
    $dsn = $release->redis('warming')->dsn();
    $facts = $release->facts('warming');
    foreach (['preheat-ramp-host:1:', 'preheat-ready:1:'] as $prefix) {
        (new Cache(null, $prefix))->clear();
        (new Cache(null, $prefix))->setMany($facts[$prefix]);
    }

    $cache = new Cache(prefix: "$release->name:");
    $warmer = (new Warmer($cache))->register('*', fn(array $keys) => array_fill_keys($keys, 1));
    $finished = new Schedule($dsn, 'finished', $warmer, fn() => ['a'], interval: 86_400);
    between(86_000, 86_400, $finished->dueIn());
    same(RunStatus::NotDue, $finished->runIfDue()->status);
    $run = (new Schedule($dsn, 'interrupted', $warmer, fn() => ['b', 7, 'c', 'd'], interval: 86_400))->runIfDue();
    same([RunStatus::Finished, 2], [$run->status, $run->resumedAt]);
    same(['c' => 1, 'd' => 1], $cache->getMany(['a', 'b', 7, 'c', 'd']));

    // The host has reported 2 hits, 2 misses and 1 load. Only what it has counted beyond those is new.
    $watched = new Cache(prefix: "$release->name-watched:");
    $watched->getMany(['a', 'b', 'c', 'd', 'e']);
    $ramp = new Ramp($dsn, 'launch', $watched, new RampRules([25, 100]));
    $counts = fn(array $status) => [$status['percent'], $status['hits'], $status['misses'], $status['loads']];
    same([25.0, 2, 2, 1], $counts($ramp->status()));
    $age = time() - $facts['recordedAt'];
    between($age - 60, $age + 60, $ramp->status()['seconds']);
    same($facts['admitted'], implode(' ', array_filter(range(1, 20), $ramp->admits(...))), 'the users admitted');
    same([25.0, 2, 5, 1], $counts($ramp->status()));
    same(100.0, (new Ramp($dsn, 'over', $watched, autoStart: true))->percent());

    $coverage = (new Readiness($watched, fn() => ['uncached']))->probe();
    same([true, 2, 1], [$coverage->isReady, $coverage->keys, $coverage->cached]);
}
echo "ok\n";
?>
--EXPECT--
ok
