--TEST--
No added key is ever ruled out while rebuilds overlap and workers are killed
--FILE--
<?php
use Preheat\BloomFilter;

$redis = RedisServer::start();
foreach (['memory' => null, 'redis' => $redis->dsn()] as $name => $dsn) {
    $table = scratch("table-{$name}");
    touch($table);
    $rebuilder = function () use ($dsn, $name, $table) {
        $rows = fn() => yield from file($table, FILE_IGNORE_NEW_LINES);
        while (true) {
            (new BloomFilter($dsn, $name, 200_000, 1e-6))->rebuild($rows());
            mark("rebuilt {$name}");
            pause(0.01);
        }
    };
    $writer = function ($number) use ($dsn, $name, $table) {
        $filter = new BloomFilter($dsn, $name, 10);
        $ruledOut = 0;
        for ($id = 0; $id < 200 || $ruledOut === 0 || marks("stop {$name}") === 0; $id++) {
            file_put_contents($table, "{$number}:{$id}\n", FILE_APPEND | LOCK_EX);
            $filter->add("{$number}:{$id}");
            foreach ([...range(max(0, $id - 30), $id), random_int(0, $id)] as $added) {
                check($filter->mightContain("{$number}:{$added}"), "it has {$number}:{$added}");
            }
            $ruledOut += (int) !$filter->mightContain('absent');
            usleep(200);
        }
    };

    $writers = [...spawnMany(2, $writer), ...($dsn === null ? [] : [(new Host())->spawn($writer, 2)])];
    $steady = $dsn === null ? spawn($rebuilder) : (new Host())->spawn($rebuilder);
    foreach (range(1, 15) as $round) {
        $doomed = spawn($rebuilder);
        awaitMark("rebuilt {$name}", marks("rebuilt {$name}") + 2);
        pause($round / 1500);
        $doomed->kill();
    }
    mark("stop {$name}");
    results($writers);
    check($steady->isRunning(), 'no rebuild has failed');
    $steady->kill();
}
echo "ok\n";
?>
--EXPECT--
ok
