--TEST--
The deepest values are stored and read in a coroutine that has used most of an ample stack
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php

require __DIR__ . '/coroutines.inc';

const SIZE = 1 << 20;

/** The kernel reports the stack pointer of the call that reads this file. */
function stackPointer(): int
{
    return hexdec(array_slice(explode(' ', file_get_contents('/proc/self/syscall')), -2)[0]);
}

/** Each call through array_map() takes some of the C stack. */
function descendTo(int $address, Closure $work): void
{
    stackPointer() > $address ? array_map(fn() => descendTo($address, $work), [1]) : $work();
}

Swoole\Coroutine::set(['c_stack_size' => SIZE]);
together(fn() => descendTo(stackPointer() - SIZE + (64 << 10), DeepValues::check(...)));
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
