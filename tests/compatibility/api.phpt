--TEST--
Every class, command, setting, figure and metric of each release is still there
--FILE--
<?php
require __DIR__ . '/package.inc';

$current = ApiListing::current();
foreach (Release::all() as $release) {
    $released = ApiListing::parse(file_get_contents($release->path('api.txt')));
    between(100, INF, count($released), 'the number of headings');
    foreach (ApiComparison::breaks($released, $current) as $break) {
        echo "Since $release->name, $break\n";
    }
}
echo "ok\n";
?>
--EXPECT--
ok
