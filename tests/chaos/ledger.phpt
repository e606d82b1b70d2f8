--TEST--
The chaos run's ledger finds each kind of wrong read, and no right one
--FILE--
<?php
$ledger = new Ledger();
$old = $ledger->row('a');
$judge = fn($value, $host, $after) => (string) $ledger->judge('a', $value, $host, now() + $after, bound: 100);

contains('torn', $judge(['body' => 'x'] + $old, 0, 0));
contains("another key's", $judge($ledger->row('b'), 0, 0));
contains('torn', $judge($ledger->row('a', 1), 0, 0));
contains('torn', $judge(null, 0, 0));

$object = ChaosValue::of($ledger->row('object'));
$judgeObject = fn($value) => (string) $ledger->judge('object', ChaosValue::row('object', $value), 0, now(), bound: 100);
same('', $judgeObject($object), 'a whole object');
contains('torn', $judgeObject($ledger->row('object')));
contains('torn', $judgeObject(new Carrier($object->open, [$object->hidden()[0], Placement::Deep])));
$object->hidden()[0]->body = 'x';
contains('torn', $judgeObject($object));

$version = $ledger->change('a');
same('', $judge($old, 0, 200), 'an old value that nobody invalidated');

$ledger->whileWritesMayBeLost(fn() => $ledger->confirm('a', $version, 0, $ledger->era()));
$ledger->confirm('a', $version, 0, era: 0);
same('', $judge($old, 0, 200), 'an old value whose delete a failover may have lost');

$ledger->defer('a', $version, 0, $ledger->era());
$ledger->confirmDeferred(0, fn() => false);
contains('invalidated it locally', $judge($old, 0, 0));
same('', $judge($old, 1, 200), 'an old value on another host before the replay');

$ledger->confirmDeferred(0, fn() => true);
same('', $judge($old, 1, 0), 'an old value within the bound');
contains('was at version 0', $judge($old, 1, 200));
same('', $judge($ledger->row('a'), 0, 200), 'the new value');
echo "ok\n";
?>
--EXPECT--
ok
