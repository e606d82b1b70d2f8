--TEST--
While only a tag's server is down, reads count as outage serves, and no write takes the tag for invalidated
--FILE--
<?php
use Preheat\{Cache, ConnectionException, Warmer};
use Preheat\Internal\Adapter;

$ring = Ring::start(2);
[$live, $dead] = $ring->nodes;
$dsn = $ring->dsn(outage_grace: 600);
[$cache, $remote] = [new Cache($dsn), new Cache($dsn, local: false)];
$namesOn = fn($node, $start) => array_map(fn($key) => substr($key, strlen($start)), $node->call('KEYS', "{$start}*"));
$cache->setMany(array_fill_keys(array_map(fn($id) => "k{$id}", range(1, 80)), 'old'));
[$read, $counter, $added, $removed, $fresh, $cold, $other, $both] = $namesOn($live, 'preheat:');
[$lost] = $namesOn($dead, 'preheat:');
$cache->set('probe', 1, tags: array_map(fn($id) => "t{$id}", range(1, 40)));
[[$tag], [$liveTag]] = [$namesOn($dead, "preheat:\0tag:"), $namesOn($live, "preheat:\0tag:")];

$cache->delete($cold);
$cache->set($other, 'old', tags: [$liveTag]);
$cache->set($both, 41, tags: [$tag, $liveTag]);
$cache->invalidateTags($liveTag);
$cache->setMany(array_fill_keys([$read, $counter, $added, $removed, $fresh], 41), tags: [$tag]);
Local::keep($cache, $read);
$dead->stop();
eventually(fn() => $cache->stats()['coherence'] === 'down');

$serves = fn() => $cache->stats()['outage_serves'];
same([41, 1], [$cache->get($read), $serves()]);
same([[$read => 41], 2], [$cache->getMany([$read]), $serves()]);
same([41, 3], [$cache->remember($read, null, fn() => 'loaded'), $serves()]);
same([null, 3], [$remote->get($read), $serves()]);
// This load makes a second token of the tag, in the fallback store.
same(['loaded', 41], [$cache->remember($lost, null, fn() => 'loaded', [$tag]), $cache->get($read)]);

foreach ([$cache, $remote] as $writer) {
    $before = $live->call('MGET', "preheat:{$counter}", "preheat:{$added}");
    throws(ConnectionException::class, fn() => $writer->increment($counter));
    same(false, $writer->add($added, 'new'));
    same(false, Adapter::rewrite($writer, $counter, change: fn() => 'new'));
    same($before, $live->call('MGET', "preheat:{$counter}", "preheat:{$added}"));
}
same(1, $remote->increment($both), 'a counter whose other tag is invalidated');
same([false, 0], [Adapter::remove($remote, $removed), $live->call('EXISTS', "preheat:{$removed}")]);

$loaded = [];
$remote->define('*', function ($keys) use (&$loaded) {
    array_push($loaded, ...$keys);
    return array_fill_keys($keys, 'warmed');
}, tags: fn($key) => [$key === $other ? $liveTag : $tag]);
foreach ([[$fresh], [$cold], [$cold, $other]] as $keys) {
    $report = (new Warmer($remote, retries: 1))->warm($keys);
    same([1, 0, count($keys) - 1], [$report->failed, $report->skipped, $report->warmed]);
}
same([[$other], 'warmed', 0], [$loaded, $remote->get($other), $live->call('EXISTS', "preheat:{$cold}")]);
echo "ok\n";
?>
--EXPECT--
ok
