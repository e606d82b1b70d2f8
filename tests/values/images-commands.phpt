--TEST--
A request runs commands while it holds images, and keeps its pins
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
Fpm::start(ini: ['preheat.image_size' => '256K'])->run(function () {
    $cache = newCache();
    $cache->set('command', ['words' => ['echo', 'from an image'], 'line' => 'echo from an image', 'row' => Samples::row(1)]);
    $held = ImageTrial::pin($cache, 'command');
    $cache->delete('command');
    foreach ([1, 2] as $round) {
        same("from an image\n", shell_exec($held['line']));
        $process = proc_open($held['words'], [1 => ['pipe', 'w']], $pipes);
        same(["from an image\n", 0], [stream_get_contents($pipes[1]), proc_close($process)]);
        ImageTrial::churn();
        same(Samples::row(1), $held['row']);
    }
});
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
