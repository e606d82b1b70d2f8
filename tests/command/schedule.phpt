--TEST--
A scheduled run outlasts its lock alone, is taken over when killed, and resumes
--FILE--
<?php
require __DIR__ . '/setup.inc';

contains('25 to load', preheat('schedule', 'best', '--dry-run')->expect(0)->output);
$cache->set('product_1', 'ends before the next run', 500);
$cache->set('product_2', 'lasts', 900);
contains('24 warmed, 0 absent, 1 skipped', preheat('schedule', 'best', '--once')->expect(0)->output);
same(['PRODUCT_1', 'lasts'], [$cache->get('product_1'), $cache->get('product_2')]);
same('NotDue', preheat('schedule', 'best', '--once', '--json')->expect(0)->json()['status']);
contains('25 skipped', preheat('schedule', 'best', '--now')->output);
preheat('schedule', 'worst')->expect(2, 'there are: best, gated');

// The entries of this schedule never look fresh enough, so only the saved position spares them a second load.
$first = new Process(PreheatRun::command('schedule', 'gated'));
awaitMark('loading gated_21');
$standby = new Process(PreheatRun::command('schedule', 'gated'));
pause(4);
same('Busy', preheat('schedule', 'gated', '--now', '--json')->expect(0)->json()['status']);
same(1, marks('loading gated_21'), 'the runs, a lease later');

[$lock] = $redis->call('KEYS', 'preheat-lock:*:claims:*gated');
between(1, 3000, $redis->call('PTTL', $lock), 'the milliseconds for which a dead run would hold the others off');
$first->stop();
awaitMark('loading gated_21', 2);

// One that is frozen past its lock finds that it has lost it, and goes no further.
$standby->signal(SIGSTOP);
$third = new Process(PreheatRun::command('schedule', 'gated'));
mark('gate 3');
$third->awaitOutput('resumed after 20 keys: 30 warmed');
mark('gate 2');
$standby->signal(SIGCONT);
$standby->awaitOutput('interrupted');
same([1, 1, 1], [marks('loading gated_1'), marks('loading gated_31'), marks('loading gated_41')]);
same([$first->pid, $third->pid], [$cache->get('gated_20'), $cache->get('gated_21')]);
foreach ([$standby, $third] as $scheduler) {
    $scheduler->signal(SIGTERM);
    same(0, $scheduler->wait());
}
$redis->stop();
preheat('schedule', '--once')->expect(3);
echo "ok\n";
?>
--EXPECT--
ok
