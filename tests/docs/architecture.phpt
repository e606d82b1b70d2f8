--TEST--
The source has the layers that docs/architecture.md describes, no import cycles, and one way to Swoole
--FILE--
<?php
$sample = new ImportGraph([
    'crate::a' => 'mod b; mod c; pub use b::B; pub use self::c::{C, D};',
    'crate::a::b' => 'use super::{C, d::{self, E}};',
    'crate::a::c' => 'fn f() { crate::a::B::new() }',
    'crate::a::d' => '// super::B',
]);
same(['crate::a: b -> c -> b', 'crate::a: c -> b -> c'], $sample->cycles(), 'the cycles of a sample');

$root = dirname(__DIR__, 2);
$graph = ImportGraph::of("{$root}/src");
check($graph->cycles() === [], "no files import each other:\n" . implode("\n", $graph->cycles()));

preg_match('~^## Layout$(.*?)^## ~ms', file_get_contents("{$root}/docs/architecture.md"), $section);
preg_match_all('~^\| (`.*?) \|~m', $section[1], $rows);
$layers = [];
foreach ($rows[1] as $layer => $modules) {
    $layers += array_fill_keys(explode(', ', str_replace('`', '', $modules)), $layer);
}
$uses = $graph->byFolder()['crate'];
check(isset($uses['cache']['remote']), 'the imports were read');
foreach ($uses as $module => $used) {
    foreach (array_keys($used) as $other) {
        check(isset($layers[$module], $layers[$other]), "the table of modules has {$module} and {$other}");
        check($layers[$module] < $layers[$other], "{$module} may use {$other}");
    }
}

$users = array_filter($graph->byFolder()['crate::ext'], static fn(array $used): bool => isset($used['swoole']));
same(['module'], array_keys($users), 'the files that call Swoole without the Scheduler trait');
echo "ok\n";
?>
--EXPECT--
ok
