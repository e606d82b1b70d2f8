--TEST--
Nested callbacks are refused before the main stack runs out, when the environment takes a part of it
--FILE--
<?php

$script = OtherPhp::script(function (): void {
    Nesting::checkRefused();
    echo 'refused';
});
// Kubernetes sets variables for each service. They lie at the top of the stack, and count towards its limit.
$variables = ['SERVICES' => str_repeat('x', 100_000)];
same('refused', Process::run(['sh', '-c', 'ulimit -s 320 && exec "$@"', 'sh', PHP_BINARY, $script], $variables));
echo "ok\n";
?>
--EXPECT--
ok
