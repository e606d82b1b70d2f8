--TEST--
Graphs of objects come back as unserialize() gives them in later FPM requests, with OPcache or without
--SKIPIF--
<?php needsFpm(); needsNativeSpeed();
--FILE--
<?php
foreach ([2000 => 1, 3000 => 0] as $base => $opcache) {
    $worker = new FpmWorker(['opcache.enable' => $opcache]);
    $batches = array_map(fn($first) => ['seeded', $first, $first + 19], range($base, $base + 160, 20));
    foreach (['store', 'readOften', 'readKept'] as $step) {
        foreach ([...$batches, ['edges']] as $batch) {
            $worker->call("{$step} of " . implode(' ', $batch), [GraphTrial::class, 'request'], $step, ...$batch);
        }
    }
}
echo "ok\n";
?>
--EXPECT--
ok
