--TEST--
A fork keeps the images that it inherited after its parent's request has ended
--SKIPIF--
<?php needsFpm();
is_file(PHP_EXTENSION_DIR . '/ffi.so') || extension_loaded('ffi') || skip('FPM has no pcntl, and this PHP has no FFI');
--FILE--
<?php
$ffi = extension_loaded('ffi') ? [] : ['extension' => 'ffi'];
$fpm = Fpm::start(ini: $ffi + ['ffi.enable' => 1, 'preheat.image_size' => '256K']);
$fpm->run(function () {
    $cache = newCache();
    $cache->setMany(ImageTrial::values(1));
    $held = array_map(fn($key) => ImageTrial::pin($cache, $key), ['rows' => 'rows', 'string' => 'string', 'objects' => 'objects']);
    $libc = FFI::cdef('int fork(void); void _exit(int);');
    if ($libc->fork() !== 0) {
        return;
    }
    try {
        $cache->set('own', Samples::row(7));
        $own = ImageTrial::pin($cache, 'own');
        mark('forked');
        awaitMark('churned');
        file_put_contents(scratch('seen'), serialize([$held, $own]));
        mark('looked');
    } finally {
        $libc->_exit(0);
    }
});
awaitMark('forked');
// The pool's only worker has now given up its own pins.
$fpm->run(function () {
    newCache()->clear();
    ImageTrial::churn();
});
mark('churned');
awaitMark('looked');
same(serialize([ImageTrial::values(1), Samples::row(7)]), file_get_contents(scratch('seen')));
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
