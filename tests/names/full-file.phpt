--TEST--
When old names have filled a file of shared memory, the error says how to free them
--FILE--
<?php
use Preheat\{BloomFilter, PreheatException};

$refusal = fn(array $ini): string => (new Host($ini))->run(function () {
    $fill = fn() => array_map(fn($day) => new BloomFilter(null, "day {$day}", 100), range(1, 5_000));
    return throws(PreheatException::class, $fill, 'a host can have 4096 Bloom filters')->getMessage();
});
contains('restart PHP', $refusal(['preheat.shm_path' => '']));

$ini = ['preheat.shm_path' => scratch('names')];
same(1, preg_match('/stop every process that uses (.+) and remove that file/', $refusal($ini), $found));
$useAnother = fn() => (new BloomFilter(null, 'another', 100))->rebuild(['key']);
(new Host($ini))->run(function () {
    throws(PreheatException::class, fn() => new BloomFilter(null, 'another', 100), 'remove that file');
});
unlink($found[1]);
same(1, (new Host($ini))->run($useAnother));
echo "ok\n";
?>
--EXPECT--
ok
