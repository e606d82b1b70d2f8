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
    [$lines, $undocumented] = [[], []];
    foreach (preg_grep('/^Preheat/', [...get_declared_classes(), ...get_declared_interfaces()]) as $name) {
        $class = new ReflectionClass($name);
        array_push($lines, ...Surface::of($class));
        array_push($undocumented, ...array_map(fn($part) => "$name: $part", Surface::undocumented($class)));
    }
    echo json_encode([$lines, $undocumented]);
    PHP;
$root = dirname(__DIR__, 2);
[$stubs, $undocumented] = json_decode(Process::run([PHP_BINARY, '-n', '-r', $describe, $root]), flags: JSON_THROW_ON_ERROR);

foreach (array_diff($binary, $stubs) as $line) {
    echo "Add to the stub of $line\n";
}
foreach (array_diff($stubs, $binary) as $line) {
    echo "Remove from the stub of $line\n";
}
foreach ($undocumented as $part) {
    echo "Add a doc comment in the stub of $part\n";
}

$manual = file_get_contents("$root/docs/cache.md") . file_get_contents("$root/docs/protections.md");
foreach ((new ReflectionMethod(Preheat\Cache::class, '__construct'))->getParameters() as $option) {
    if (!preg_match("/[` (]{$option->name}[`:]/", $manual)) {
        echo "Describe the option `{$option->name}` in docs/cache.md or docs/protections.md\n";
    }
}
echo "ok\n";
?>
--EXPECT--
ok
