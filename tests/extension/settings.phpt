--TEST--
The INI settings show in php --ri, and a bad one is reported
--FILE--
<?php
use Preheat\Cache;
use Preheat\PreheatException;

$info = fn(array $ini) => Process::run([...Process::php($ini), '--ri', 'preheat']);
$shown = $info(['preheat.shm_size' => '8M']);
contains('preheat.shm_size => 8M => 8M', $shown);
contains('preheat.image_size => no value => no value', $shown);
contains('preheat.compatible_writes => 0 => 0', $shown);
contains(phpversion('preheat'), $shown);
foreach (array_keys(ini_get_all('preheat')) as $name) {
    contains("$name =>", $shown);
    same(false, ini_set($name, '1M'), "changing $name at run time");
}

$mistakes = [
    ['preheat.shm_size', 'lots', 'preheat.shm_size'],
    ['preheat.shm_size', '-1', 'preheat.shm_size'],
    ['preheat.image_size', 'lots', 'preheat.image_size'],
    ['preheat.image_size', '-1', 'preheat.image_size'],
    ['preheat.image_size', '65535', 'preheat.image_size must be a number from 65536 to 17179869184'],
    ['preheat.image_size', '17G', 'preheat.image_size'],
    ['preheat.worker_size', '16Q', 'preheat.worker_size'],
    ['preheat.shm_path', scratch('no/such/folder'), 'no/such/folder'],
];
foreach ($mistakes as [$name, $value, $cause]) {
    $message = (new Host([$name => $value]))->run(fn() => throws(PreheatException::class, fn() => new Cache(), $cause)->getMessage());
    contains($message, $info([$name => $value]));
}
foreach (['0', '64K', '16G'] as $size) {
    check((new Host(['preheat.image_size' => $size]))->run(fn() => (new Cache())->set('key', 1)), "{$size} is taken");
}

// The kind of the payload that an object is stored as.
foreach ([[[], 'o'], [['preheat.compatible_writes' => 'off'], 'o'], [['preheat.compatible_writes' => 'on'], 'p']] as [$ini, $kind]) {
    same($kind, (new Host($ini))->run(fn() => (new Payloads())->encode(new Carrier())[0]), 'the kind with ' . shown($ini));
}
echo "ok\n";
?>
--EXPECT--
ok
