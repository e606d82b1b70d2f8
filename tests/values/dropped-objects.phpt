--TEST--
A destructor that throws while a value is built is a miss, and a cycle through a former copy is collected
--INI--
log_errors=1
--FILE--
<?php
class Fragile
{
    public static bool $throws = false;

    public function __destruct()
    {
        self::$throws && throw new LogicException('in a destructor');
    }
}

class Forgetful
{
    public function __serialize(): array
    {
        return [new Fragile()];
    }

    public function __unserialize(array $data): void {}
}

$cache = newCache();
$cache->setMany(['forgetful' => new Forgetful(), 'row' => Samples::row(1)]);
Fragile::$throws = true;
foreach (range(1, 4) as $read) {
    same('a miss', $cache->get('forgetful', 'a miss'));
    same(['row'], array_keys($cache->getMany(['forgetful', 'row'])));
}
Fragile::$throws = false;

$row = Samples::workerCopy($cache, 'row');
$cache->delete('row');
$cache->get('row');
$row['owner'] = new stdClass();
$row['owner']->row = $row;
$owner = WeakReference::create($row['owner']);
gc_collect_cycles();
unset($row);
gc_collect_cycles();
same(null, $owner->get());
echo "ok\n";
?>
--EXPECT--
ok
