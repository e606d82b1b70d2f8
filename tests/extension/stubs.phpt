--TEST--
The stubs declare exactly what the binary has, and document it
--FILE--
<?php
$extension = new ReflectionExtension('preheat');
same([], $extension->getFunctions());
same([], $extension->getConstants());
$binary = array_merge(...array_map(Surface::of(...), array_values($extension->getClasses())));
check(count($binary) >= 5, 'the binary has classes');

// The stubs can only be loaded by a PHP without the extension.
$describe = <<<'PHP'
    require $argv[1] . '/tests/support/docs/Surface.php';
    spl_autoload_register(fn($class) => require_once $argv[1] . '/stubs/' . (str_ends_with($class, 'Exception') ? 'Exceptions' : strtr(substr($class, 8), '\\', '/')) . '.php');
    foreach ([...glob($argv[1] . '/stubs/*.php'), ...glob($argv[1] . '/stubs/*/*.php')] as $stub) {
        require_once $stub;
    }
    $lines = [];
    foreach (preg_grep('/^Preheat/', [...get_declared_classes(), ...get_declared_interfaces()]) as $name) {
        $class = new ReflectionClass($name);
        array_push($lines, ...Surface::of($class));
        array_push($lines, ...array_map(fn($part) => "$name: $part has no doc comment", Surface::undocumented($class)));
    }
    echo json_encode($lines);
    PHP;
$stubs = json_decode(Process::run([PHP_BINARY, '-n', '-r', $describe, dirname(__DIR__, 2)]), flags: JSON_THROW_ON_ERROR);

foreach (array_diff($binary, $stubs) as $line) {
    echo "Only in the binary: $line\n";
}
foreach (array_diff($stubs, $binary) as $line) {
    echo "Only in the stubs:  $line\n";
}
echo "ok\n";
?>
--EXPECT--
ok
