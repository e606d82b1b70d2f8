--TEST--
Writers exclude each other and readers, across workers and hosts
--FILE--
<?php
use Preheat\Lock;

[$dsn, $name, $file] = [dsn(), unique(), scratch('counter')];
$processes = $dsn === null ? 4 : 5;
file_put_contents($file, '0');
$work = function () use ($dsn, $name, $file, $processes) {
    $lock = new Lock($dsn, $name, ttl: 600);
    barrier('start', $processes);
    for ($round = 0; $round < 10; $round++) {
        $lock->run(function () use ($file) {
            $count = (int) file_get_contents($file);
            file_put_contents($file, 'half written');
            usleep(500);
            file_put_contents($file, $count + 1);
        }, INF);
        check(is_numeric($lock->runShared(fn() => file_get_contents($file), INF)), 'a reader sees whole writes');
    }
};
results([...spawnMany(4, $work), ...($dsn === null ? [] : [(new Host())->spawn($work)])]);
same(10 * $processes, (int) file_get_contents($file));
echo "ok\n";
?>
--EXPECT--
ok
