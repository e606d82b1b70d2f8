--TEST--
Behind a proxy, connecting anew at each move_bound is no gap, but an outage is
--FILE--
<?php

use Preheat\Cache;

$proxy = Twemproxy::start(1);
$relay = new Relay($proxy->port);
$cache = new Cache("redis://127.0.0.1:{$relay->port}?timeout=20&move_bound=1");
$cache->set('key', 'value');
Local::keep($cache, 'key');
$gaps = fn(): int => $cache->stats()['gaps'];

// A stalled machine can make a true gap.
eventually(function () use ($cache, $gaps): bool {
    for ([$before, $end] = [$gaps(), now() + 1.5]; now() < $end; pause(0.02)) {
        same('value', $cache->get('key'));
    }
    return $gaps() === $before && $cache->stats()['coherence'] === 'timed';
}, 'a bound to pass with no gap');

$before = $gaps();
$relay->cut();
eventually(fn() => $cache->stats()['coherence'] === 'down', 'the listener to stop');
$relay->restore();
eventually(fn() => $cache->get('key') === 'value' && $gaps() > $before, 'the gap to be counted');
echo "ok\n";
?>
--EXPECT--
ok
