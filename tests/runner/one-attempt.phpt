--TEST--
A test that would pass on a second attempt fails the run, with the output of its first
--FILE--
<?php
// PHP's runner repeats a test for what it calls, and for what it prints.
$triggers = ['sleeps' => 'usleep(1);', 'times-out' => 'echo $isFirst ? "timed out\n" : "";'];
mkdir(scratch('tests'));
foreach ($triggers as $name => $trigger) {
    $attempts = var_export(scratch($name), true);
    file_put_contents(scratch("tests/$name.phpt"), implode("\n", [
        '--TEST--',
        $name,
        '--FILE--',
        "<?php \$isFirst = !is_file($attempts); file_put_contents($attempts, '.', FILE_APPEND); $trigger",
        "echo \$isFirst ? 'first attempt of $name' : 'ok';",
        '--EXPECT--',
        'ok',
    ]));
}

$library = dirname(php_ini_loaded_file()) . '/preheat.so';
$run = new Process([
    ...['env', '-i', 'PATH=' . getenv('PATH'), 'PHPRC=' . getenv('PHPRC'), 'PHP_INI_SCAN_DIR=', 'TMPDIR=' . scratch()],
    ...[PHP_BINARY, __DIR__ . '/../run', "--library=$library", scratch('tests')],
]);
same(1, $run->wait());
foreach (array_keys($triggers) as $name) {
    same('.', file_get_contents(scratch($name)), "the attempts of $name");
    contains("first attempt of $name", $run->output());
    contains('FAILED: ' . scratch("tests/$name.phpt"), $run->output());
}
contains('0 passed, 2 failed, 0 skipped', $run->output());
echo "ok\n";
?>
--EXPECT--
ok
