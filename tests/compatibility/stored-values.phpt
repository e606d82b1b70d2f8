--TEST--
Values of every kind that a release stored come back whole, through every level
--FILE--
<?php
use Preheat\Cache;

$kinds = array_merge(...array_map(fn($release) => array_values($release->facts('kinds')), Release::all()));
same([], array_diff(str_split('nimMoOpP'), $kinds), 'the kinds with no fixture');

foreach (Release::all() as $release) {
    $dsn = $release->redis('values')->dsn();
    foreach ([new Cache($dsn, local: false), $local = new Cache($dsn)] as $cache) {
        foreach (array_intersect_key(KeptValues::all(), $release->facts('kinds')) as $key => $value) {
            $cache === $local && Local::keep($cache, $key);
            for ($read = 1; $read <= 4; $read++) {
                Samples::identical($value, $cache->get($key, 'a miss'), "read $read of $key");
            }
            Samples::identical($value, $cache->remember($key, null, fn() => 'a load'), $key);
            same(INF, $cache->ttl($key));
        }

        $order = $cache->get('object');
        same([7, KeptStatus::Paid], [$order->id, $order->status]);
        same(['order 7', 'record 7'], [$order->orderNote(), $order->recordNote()]);
        throws(Error::class, fn() => $order->id = 8, 'readonly');
        throws(Error::class, fn() => $order->shippedAt, 'before initialization');
        check($order !== $cache->get('object'), 'each read has its own object');

        [$first, $second, $again] = $cache->get('cycle');
        check($first === $again && $first->next === $second && $second->next === $first, 'the cycle is whole');

        $references = $cache->get('references');
        $references['a'] = 2;
        same(['a' => 2, 'c' => 1, 'b' => 2], $references);
        same(1, $cache->get('references')['b']);

        [$leapDay, , , $interval] = $cache->get('dates');
        same('2025-05-02 16:30:45.123456 Europe/Paris', $leapDay->add($interval)->format('Y-m-d H:i:s.u e'));

        [$map, $fixed, $queue, $storage, $attached] = $cache->get('spl');
        same([1, 'two', 'head', 'attached'], [$map['a'], $fixed[1], $queue->dequeue(), $storage[$attached]]);
    }
    same('a miss', (new Cache($dsn, allowedClasses: false))->get('object', 'a miss'));
    same(43, $local->increment('int'));

    $json = new Cache($dsn, 'json:', codec: 'json');
    same(KeptValues::json(), $json->getMany(array_keys(KeptValues::json())));
}
echo "ok\n";
?>
--EXPECT--
ok
