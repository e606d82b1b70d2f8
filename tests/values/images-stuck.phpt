--TEST--
A stuck request holds back a bounded share of the images, and none once it is killed
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
$fpm = Fpm::start(2, ['preheat.image_size' => '1M']);
$stuck = $fpm->page(function () {
    $cache = newCache();
    // The fillers spread the pins all round the ring.
    for ($held = []; $cache->set($key = 'held ' . count($held), ImageTrial::filler($key)) && $image = ImageTrial::pinIfPossible($cache, $key);) {
        $held[$key] = $image[0];
        array_map(ImageTrial::addFiller(...), array_fill(0, count($held) < 110 ? 4 : 0, $cache));
    }
    // Reads go on, from copies of the request's own.
    same(ImageTrial::filler($key), Samples::workerCopy($cache, $key));
    same(1, $cache->stats()['worker_entries'], 'the copies');
    file_put_contents(scratch('stuck'), serialize([getmypid(), count($held)]));
    mark('stuck');
    awaitMark('look');
    same(array_map(ImageTrial::filler(...), array_keys($held)), array_values($held));
    mark('whole');
    awaitMark('never');
});
$request = $fpm->send($stuck);
awaitMark('stuck');
[$pid, $held] = unserialize(file_get_contents(scratch('stuck')));
between(0.2, 0.25, $held * ImageTrial::FILLER_BYTES / (1 << 20), 'the share that one request holds');

$othersGoOn = fn(string $state) => $fpm->run(function () use ($state) {
    $cache = newCache();
    ImageTrial::churn(2);
    foreach (range(1, 20) as $number) {
        $cache->set("{$state} {$number}", Samples::row($number));
        same(Samples::row($number), ImageTrial::pin($cache, "{$state} {$number}"));
    }
    // No gap between the pins is large enough for this one.
    $cache->set('large', $large = str_repeat('large', 24_000));
    same(null, ImageTrial::pinIfPossible($cache, 'large'), "the large image beside a {$state} request");
    same($large, $cache->get('large'));
    same(1 << 20, $cache->stats()['image_capacity']);
});
$othersGoOn('waiting');
posix_kill($pid, SIGSTOP);
eventually(fn() => str_contains(file_get_contents("/proc/{$pid}/stat"), ') T '), 'the worker to stop');
$othersGoOn('stopped');
posix_kill($pid, SIGCONT);
mark('look');
awaitMark('whole');

posix_kill($pid, SIGKILL);
same('', $request->body());
same(str_repeat('large', 24_000), $fpm->run(fn() => ImageTrial::pin(newCache(), 'large')));

// However small the images, a request pins only so many. The next one starts afresh.
// There are many to spare, as a full bucket of the index drops an image, and the random prefix decides how often.
$fpm = Fpm::start(ini: ['preheat.image_size' => '16M']);
$fpm->run(function () {
    $cache = newCache();
    foreach (range(1, 10_000) as $number) {
        $cache->set("{$number}", [$number]);
        $cache->get("{$number}");
        $cache->get("{$number}");
    }
});
foreach ([range(1, 10_000), range(10_000, 1)] as $numbers) {
    same(8191, $fpm->run(function () use ($numbers) {
        $cache = newCache();
        $before = $cache->stats()['worker_hits'];
        array_map(fn($number) => same([$number], $cache->get("{$number}")), $numbers);
        return $cache->stats()['worker_hits'] - $before;
    }), 'the images that one request is given');
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
