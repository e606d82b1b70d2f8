--TEST--
The deepest values are stored and read on the small stack of a Fiber or a thread
--SKIPIF--
<?php needsEmbeddedPhp();
--FILE--
<?php

foreach (['96K', '256K', '700K', '2M'] as $size) {
    ini_set('fiber.stack_size', $size);
    (new Fiber(DeepValues::check(...)))->start();
}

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
