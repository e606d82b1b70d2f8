--TEST--
The deepest values are stored and read on the small stack of a Fiber or a thread
--SKIPIF--
<?php needsEmbeddedPhp();
--FILE--
<?php

foreach (['2M', '700K', '96K', '256K'] as $size) {
    ini_set('fiber.stack_size', $size);
    (new Fiber(DeepValues::check(...)))->start();
}

// An array may be empty or have siblings at the level where a read first asks about the stack.
(new Fiber(function (): void {
    foreach (range(29, 35) as $depth) {
        Samples::roundTrip(newCache(), [Samples::nested($depth, []), Samples::nested($depth, ['key' => [1]]), []]);
    }
}))->start();

$script = OtherPhp::script(function (): void {
    DeepValues::check();
    echo 'whole';
});
$host = EmbeddedPhp::start('embed', OtherPhp::ini(), [$script], threadStack: 128);
same([0, 'whole'], [$host->wait(), $host->output()]);
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
