--TEST--
The deepest values are stored and read in coroutines with a small stack, whose hooks may yield
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php

require __DIR__ . '/coroutines.inc';

Swoole\Coroutine::set(['c_stack_size' => 96 << 10]);
HookedLink::$whenWritten = fn($link) => is_array($link->inner) && Swoole\Coroutine::sleep(0.001);
together(...copies(3, fn() => DeepValues::check()));
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
