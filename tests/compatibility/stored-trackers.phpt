--TEST--
A release's scores are read, and added to
--FILE--
<?php
use Preheat\HotTracker;

foreach (Release::all() as $release) {
    $dsn = $release->redis('trackers')->dsn();
    $halfLives = (time() - $release->facts('trackers')['recordedAt']) / Recorder::LONG;
    // Each with what a recorded access and a new one add to a score.
    $trackers = [
        [HotTracker::frequency($dsn, 'pages', window: Recorder::LONG), 1, 1],
        [HotTracker::decay($dsn, 'pages', halfLife: Recorder::LONG), 2 ** -$halfLives, 1],
        [HotTracker::rate($dsn, 'pages', Recorder::LONG, 100 / Recorder::LONG), 1 / Recorder::LONG, 1 / Recorder::LONG],
    ];
    $near = fn(float $expected, float $score) => between(0.9999 * $expected, 1.0001 * $expected, $score);
    foreach ($trackers as [$tracker, $old, $new]) {
        $top = array_column($tracker->top(), 'score', 'key');
        same(['home', "café\0", 'about'], array_keys($top));
        array_map($near, [5000 * $old, 2000 * $old, 3 * $old], $top);
        same(['home', "café\0"], $tracker->hotKeys());
        same([true, false], [$tracker->isHot('home'), $tracker->isHot('about')]);

        $tracker->record('about', 4);
        $tracker->flush();
        $near(3 * $old + 4 * $new, $tracker->score('about'));
    }
}

foreach (Release::with('hot.snapshot') as $release) {
    $tracker = HotTracker::frequency($dsn = RedisServer::start()->dsn(), 'pages', window: Recorder::LONG);
    same(3, (new Preheat\Snapshot(new Preheat\Cache($dsn), $release->path('hot.snapshot'), $tracker))->load()['hotKeys']);
    same(['home', "café\0"], $tracker->hotKeys());
    between(4999, 5001, $tracker->score('home'));
}
echo "ok\n";
?>
--EXPECT--
ok
