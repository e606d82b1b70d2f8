--TEST--
A value that a thread of the parallel extension has read outlives that thread
--SKIPIF--
<?php needsEnv('PREHEAT_PARALLEL', 'a parallel.so');
needsFpm();
--FILE--
<?php

use Preheat\Cache;

$fpm = Fpm::start(ini: ['extension' => getenv('PREHEAT_PARALLEL'), 'preheat.image_size' => '256K']);
$fpm->run(function (): void {
    $cache = new Cache();
    $cache->setMany($values = ['rows' => [Samples::row(1), Samples::row(2)], 'objects' => [(object) Samples::row(3)]]);
    $runtime = new parallel\Runtime();
    $held = $runtime->run(static function (): array {
        for ($read = 0; $read < 12; $read++) {
            $values = (new Cache())->getMany(['rows', 'objects']);
        }
        return $values;
    })->value();
    $runtime->close();
    // Enough to overwrite every image, if images were in use.
    for ($number = 0; $number < 400; $number++) {
        $cache->set("{$number}", ImageTrial::filler("{$number}"));
        array_map($cache->get(...), ["{$number}", "{$number}"]);
    }
    Samples::identical($values, $held);
    same(0, $cache->stats()['image_entries']);
});
echo "ok\n";
?>
--EXPECT--
ok
