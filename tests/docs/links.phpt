--TEST--
Each link of the manual leads to a file, and to a heading that it has
--FILE--
<?php
function prose(string $page): string
{
    return preg_replace('/^ *```.*?^ *```$/ms', '', file_get_contents($page));
}

/** As GitHub names them. */
function anchors(string $page): array
{
    preg_match_all('/^#+ (.+)$/m', prose($page), $headings);
    return array_map(fn($heading) => strtr(preg_replace('/[^\w -]/', '', strtolower($heading)), ' ', '-'), $headings[1]);
}

$count = 0;
$root = dirname(__DIR__, 2);
foreach (["$root/README.md", ...glob("$root/docs/*.md"), ...glob("$root/examples/*/README.md")] as $page) {
    preg_match_all('/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/', prose($page), $links, PREG_SET_ORDER);
    foreach ($links as [, $path, $anchor]) {
        $target = $path === '' ? $page : dirname($page) . "/$path";
        if (!file_exists($target) || ($anchor !== '' && !in_array($anchor, anchors($target), true))) {
            echo basename($page), " links to $path#$anchor, which is not there\n";
        }
        $count++;
    }
}
check($count > 0, 'the manual has links');
echo "ok\n";
?>
--EXPECT--
ok
