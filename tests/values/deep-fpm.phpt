--TEST--
The deepest values become images on a small stack
--SKIPIF--
<?php needsFpm();
--FILE--
<?php

$images = Fpm::start(1, ['fiber.stack_size' => '96K'])->run(function () {
    (new Fiber(DeepValues::check(...)))->start();
    return newCache()->stats()['image_entries'];
});
same([8, ''], [$images, logged()]);
echo "ok\n";
?>
--EXPECT--
ok
