--TEST--
A thread keeps its images through the evictions and the ends of others
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

$output = ThreadedPhp::run(function (): void {
    $cache = newCache();
    if (THREAD === 0 && REQUEST === 0) {
        $cache->setMany(ImageTrial::values(1));
        $held = array_map(fn(string $key) => ImageTrial::pin($cache, $key), ['rows' => 'rows', 'string' => 'string', 'objects' => 'objects']);
        mark('pinned');
        awaitMark('churned', 3);
        Samples::identical(ImageTrial::values(1), $held);
        echo 'whole';
    } elseif (THREAD === 1) {
        awaitMark('pinned');
        // Each of these threads pins the same image or its successor, and ends.
        same(ImageTrial::values(1)['rows'], ImageTrial::pin($cache, 'rows'));
        ImageTrial::churn(1);
        mark('churned');
    }
}, threads: 2, requests: 3, threadLife: 1, serverApi: 'apache2handler', ini: ['preheat.image_size=256K']);
same('whole', $output);
echo "ok\n";
?>
--EXPECT--
ok
