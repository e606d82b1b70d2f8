--TEST--
On musl the library needs no other than the C library, as PHP's Alpine images have no libgcc_s
--SKIPIF--
<?php needsMusl();
--FILE--
<?php

$dynamic = Process::run(['readelf', '--dynamic', dirname(php_ini_loaded_file()) . '/preheat.so']);
preg_match_all('/\(NEEDED\).*\[(\w+)/', $dynamic, $needed);
same(['libc'], $needed[1]);
echo "ok\n";
?>
--EXPECT--
ok
