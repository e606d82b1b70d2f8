--TEST--
A class that differs from the one that was stored gives a miss or the right object
--SKIPIF--
<?php needsNativeSpeed();
--FILE--
<?php
foreach (ClassChange::all() as $change) {
    $texts = spawn($change->store(...))->result();
    spawn($change->read(...), $texts)->result();
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
