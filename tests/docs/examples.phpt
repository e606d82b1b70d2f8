--TEST--
Every PHP block of the README and docs/ runs, and gives what it says
--FILE--
<?php
$root = dirname(__DIR__, 2);
$all = ["$root/README.md", "$root/php/README.md", ...glob("$root/docs/*.md"), ...glob("$root/docs/*/*.md")];
// migrating.md needs phpredis, and tutorial.md a shell, so they have tests of their own.
$pages = getenv('PAGE') ? ["$root/" . getenv('PAGE')] : array_diff($all, ["$root/docs/migrating.md", "$root/docs/tutorial.md"]);
$blocks = 0;
foreach ($pages as $page) {
    try {
        $blocks += (new ManualPage($page))->verify();
    } catch (Throwable $failure) {
        echo "$page: {$failure->getMessage()}\n";
    }
}
check($blocks > 0, 'the manual has examples');
echo "ok\n";
?>
--EXPECT--
ok
