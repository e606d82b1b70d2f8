--TEST--
A script may go on using what PHP keeps of a cached string or array, after the value has been replaced
--SKIPIF--
<?php needsNativeSpeed();
--FILE--
<?php
$redis = RedisServer::start();
$keepers = new Keepers($redis->port);
$keepers->createFiles();
$churn = fn() => array_sum(array_map(Keepers::churn(...), range(1, 3)));

// Connections differ from one process to the next, so each is compared with itself.
$connections = ['pfsockopen', 'a persistent stream', 'pconnect', 'a persistent PDO'];
foreach (array_keys($keepers->all()) as $name) {
    [$seen, $isUnchanged, $again] = spawn(function () use ($keepers, $name, $churn, $connections) {
        $seen = $keepers->useCached($name);
        $isUnchanged = newCache()->get('words') === $keepers->words();
        check($churn() > 0, 'other values are kept');
        return [$seen, $isUnchanged, in_array($name, $connections, true) ? $keepers->useFresh($name) : null];
    })->result();
    check($isUnchanged, "the value is unchanged by {$name}");
    same($again ?? spawn(fn() => $keepers->useFresh($name))->result(), $seen, $name);
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
