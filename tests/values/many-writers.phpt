--TEST--
No writer changes a cached value, in any order and wherever its array sits
--FILE--
<?php
foreach (range(1, 6) as $seed) {
    $schedule = WriteTrial::schedule($seed);
    foreach ($schedule as [$trial]) {
        $trial->store();
    }
    foreach ($schedule as [$trial, $name, $secondHolder]) {
        $trial->writeWith($name, $secondHolder);
    }
}
same('', logged());
echo "ok\n";
?>
--EXPECT--
ok
