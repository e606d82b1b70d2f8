<?php

declare(strict_types=1);

// Reads `keys` once each: from preheat if there is a `dsn`, or else from APCu. Prints the nanoseconds for one read.

require __DIR__ . '/../support/autoload.php';

// Loads the classes and boots the models, as an application has done by the time it reads its cache.
Values::keyed($_GET['kind'], 1);
$cache = isset($_GET['dsn']) ? new Preheat\Cache($_GET['dsn']) : null;
$keys = $_GET['keys'];
$values = [];

$start = hrtime(true);
if ($cache === null) {
    foreach ($keys as $key) {
        $values[] = apcu_fetch($key);
    }
} else {
    foreach ($keys as $key) {
        $values[] = $cache->get($key);
    }
}
$spent = hrtime(true) - $start;

same($_GET['digest'], Values::digest($values), "the values' digest");
echo $spent / count($keys);
