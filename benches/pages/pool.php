<?php

declare(strict_types=1);

// Reads the rows of `ids`: from preheat if there is a `dsn`, or else from APCu. Prints the nanoseconds that it took,
// the worker's process id and, if `memory` is set, the worker's private memory.

// Not the autoloader, whose search would take longer than the rest of the request.
require __DIR__ . '/../../tests/support/assertions.php';
require __DIR__ . '/../../tests/support/coordination.php';
require __DIR__ . '/../support/Values.php';

$dsn = $_GET['dsn'] ?? null;
$ids = array_map(intval(...), explode('-', $_GET['ids']));
$keys = preg_filter('/^/', 'row_', $ids);
$rows = [];
$sum = 0;

// A field of each row is read here. Otherwise the cache misses and page faults of a row that was
// handed over by pointer would fall into the check, which is not timed.
$spent = -hrtime(true);
if ($dsn === null) {
    foreach ($keys as $key) {
        $sum += ($rows[] = apcu_fetch($key))['id'];
    }
} else {
    $cache = new Preheat\Cache($dsn);
    foreach ($keys as $key) {
        $sum += ($rows[] = $cache->get($key))['id'];
    }
}
$spent += hrtime(true);

same(array_sum($ids), $sum);
same(array_map(Values::row(...), $ids), $rows);

$spent -= hrtime(true);
unset($rows, $cache);
$spent += hrtime(true);

echo $spent, ' ', getmypid(), ' ', isset($_GET['memory']) ? privateMemory() : 0;
