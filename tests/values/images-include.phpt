--TEST--
A script can be included by a cached name that is not canonical, which OPcache counts a reference to
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
mkdir($release = scratch('release'));
symlink($release, $current = scratch('current'));
$uses = ['include', 'require_once', 'compile', 'key'];
foreach ([1, 0] as $usesDirectory) {
    $ini = ['opcache.enable' => 1, 'opcache.file_update_protection' => 0, 'opcache.use_cwd' => $usesDirectory];
    $fpm = Fpm::start(ini: $ini);
    $pid = $fpm->run(fn() => getmypid());
    foreach (["{$current}/", "{$release}/../release/", "file://{$current}/", 'current/'] as $number => $folder) {
        foreach ($uses as $use) {
            file_put_contents("{$release}/{$use}{$number}.php", '<?php return 7;');
            $work = function (string $path, string $use, string $directory) {
                chdir($directory);
                $cache = newCache();
                $cache->add($path, [$path => $path]);
                $paths = Samples::workerCopy($cache, $path);
                $result = match ($use) {
                    'include' => include $paths[$path],
                    'require_once' => require_once $paths[$path],
                    'compile' => opcache_compile_file($paths[$path]) ? 7 : 0,
                    'key' => include array_key_first($paths),
                };
                return [getmypid(), $result, $cache->get($path), $cache->stats()['image_entries'] > 0];
            };
            $path = "{$folder}{$use}{$number}.php";
            foreach (['compiled', 'cached'] as $state) {
                $expected = [$pid, 7, [$path => $path], $usesDirectory === 1];
                same($expected, $fpm->run($work, $path, $use, dirname($release)), "{$use} of {$path}, {$state}");
            }
        }
    }
}
echo "ok\n";
?>
--EXPECT--
ok
