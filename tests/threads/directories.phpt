--TEST--
A relative path starts in the thread's own working directory
--SKIPIF--
<?php needsThreads();
--FILE--
<?php

use Preheat\{Cache, KeyReader, Snapshot, Traffic};

$output = ThreadedPhp::run(function (): void {
    mkdir($folder = scratch('site ' . THREAD));
    chdir($folder);
    barrier('moved', 2);
    file_put_contents('keys.txt', 'key ' . THREAD . "\n");
    file_put_contents('access.log', '127.0.0.1 - - [01/Jan/2024:00:00:00 +0000] "GET /' . THREAD . ' HTTP/1.1" 200 1' . "\n");
    $reader = new KeyReader('keys.txt');
    for ($keys = []; ($part = $reader->next()) !== null; $keys = [...$keys, ...$part]);
    same(['key ' . THREAD], $keys);
    ($traffic = new Traffic())->read('./access.log');
    same('/' . THREAD, $traffic->top()[0]['key']);

    $cache = new Cache(prefix: THREAD . ':');
    $cache->set('key', THREAD);
    (new Snapshot($cache, 'cache.snapshot'))->save();
    $cache->clear();
    (new Snapshot($cache, "{$folder}/cache.snapshot"))->load();
    same(THREAD, $cache->get('key'));
    echo '.';
}, threads: 2);
same('..', $output);
echo "ok\n";
?>
--EXPECT--
ok
