--TEST--
Memcheck finds no error in an FPM pool that makes, serves and evicts images
--SKIPIF--
<?php needsFpm();
getenv('PREHEAT_TEST_VALGRIND') || skip('only make valgrind runs a pool under memcheck');
--FILE--
<?php
$port = RedisServer::start()->port;
$fpm = Fpm::start(
    ini: ['preheat.image_size' => '256K', 'pcre.jit' => 0],
    pool: ['pm.max_requests = 4'],
    // The suppressions come with VALGRIND_OPTS.
    under: ['env', 'USE_ZEND_ALLOC=0', 'valgrind', '--error-markers=MEMCHECK-ERROR,', '--log-file=' . scratch('memcheck-%p')],
);
$workers = [];
$workers[] = $fpm->run(function () {
    newCache()->setMany([...ImageTrial::values(1), 'row' => Samples::row(1)]);
    array_map(fn($key) => ImageTrial::pin(newCache(), $key), ['rows', 'string', 'objects', 'row']);
    return getmypid();
});
$firstReads = fn() => $fpm->run(function () {
    foreach (ImageTrial::values(1) as $key => $value) {
        check(ImageTrial::isHit(newCache(), $key, $GLOBALS[$key]), "the first read of {$key} is of an image");
        Samples::identical($value, $GLOBALS[$key]);
    }
    return getmypid();
});
$workers[] = $firstReads();
$fpm->run(function () {
    foreach (Handling::all() as $name => $handle) {
        Samples::identical($handle(fn() => Samples::row(1)), $handle(fn() => newCache()->get('row')), $name);
    }
});
contains('Fatal error', $fpm->get($fpm->page(function () {
    $held = newCache()->getMany(['rows', 'objects']);
    eval('class stdClass {}');
})));
$workers[] = $firstReads();

// It holds images through evictions, and then goes past its share of pins, on to copies.
$fpm->run(function () {
    $cache = newCache();
    $held = $cache->getMany(['rows', 'string', 'objects']);
    $cache->clear();
    ImageTrial::churn(1);
    for ($number = 0; $cache->stats()['worker_entries'] < 5; $number++) {
        $cache->set("{$number}", ImageTrial::values($number));
        Samples::identical(ImageTrial::values($number), Samples::workerCopy($cache, "{$number}"));
    }
    Samples::identical(ImageTrial::values(1), $held);
});
$fpm->run(fn() => ForgeryTrial::disguises($port));
$counts = $fpm->run(fn() => ForgeryTrial::seeded($port, 1, 150));
check(min($counts) > 0, 'there is each outcome: ' . shown($counts));

// Both workers have served their four requests, and so go through the module's shutdown.
$report = fn(int $pid) => file_get_contents(scratch("memcheck-{$pid}"));
same(2, count(array_unique($workers)), 'the workers');
eventually(fn() => substr_count($fpm->master->output(), 'exited with code 0') === 2, 'the workers to end');
$fpm->stop();
foreach (glob(scratch('memcheck-*')) as $file) {
    check(!str_contains(file_get_contents($file), 'MEMCHECK-ERROR'), "memcheck found nothing:\n" . file_get_contents($file));
}
foreach ([$fpm->master->pid, ...$workers] as $pid) {
    contains('ERROR SUMMARY: 0 errors', $report($pid));
}
echo "ok\n";
?>
--EXPECT--
ok
