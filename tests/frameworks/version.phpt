--TEST--
The package names a missing or mismatched extension
--FILE--
<?php
use Preheat\Internal\Extension;

require __DIR__ . '/libraries.inc';
same(phpversion('preheat'), Extension::VERSION);
$series = preg_replace('/\d+$/', '', Extension::VERSION);
same('~' . Extension::VERSION, json_decode(file_get_contents(__DIR__ . '/../../php/composer.json'), true)['require']['ext-preheat']);

same(null, Extension::problem("{$series}99"));
contains("version 99.0.0 of the preheat extension, but the preheat/preheat package needs {$series}x", Extension::problem('99.0.0'));
contains('at least ' . Extension::VERSION, Extension::problem('0.1.0'));
contains('needs', Extension::problem(rtrim($series, '.') . '0.0'));

$script = 'require $argv[1]; try { new Preheat\Cache(); } catch (RuntimeException $e) { echo $e->getMessage(); }';
contains('(cli) has not loaded the preheat extension', Process::run([PHP_BINARY, '-n', '-r', $script, __DIR__ . '/../../php/vendor/autoload.php']));
echo "ok\n";
?>
--EXPECT--
ok
