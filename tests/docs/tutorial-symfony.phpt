--TEST--
The tutorial's version for Symfony works in a new application
--FILE--
<?php
Process::run(['cp', '-r', __DIR__ . '/applications/symfony', $folder = scratch('shop')]);
$tutorial = new Tutorial($folder);
$package = dirname(__DIR__, 2) . '/php/vendor/autoload.php';
$tutorial->write('vendor/autoload.php', <<<PHP
    <?php
    getenv('PREHEAT_FRAMEWORKS') && require getenv('PREHEAT_FRAMEWORKS');
    require_once '{$package}';
    spl_autoload_register(fn(\$class) => str_starts_with(\$class, 'App\\\\') && require '{$folder}/src' . strtr(substr(\$class, 3), '\\\\', '/') . '.php');
    PHP);
$bundle = $tutorial->find('~(?<=Add `).+(?=` to `config/bundles\.php`)~');
$tutorial->write('config/bundles.php', "<?php return [Symfony\Bundle\FrameworkBundle\FrameworkBundle::class => ['all' => true], {$bundle}];");

$tutorial->borrowFirstStep('src');
check($tutorial->follow('Symfony', 'Hyperf') > 0, 'the version has commands');
same(6, count(file("{$folder}/src/queries.log")), 'the queries of three misses and three reloads');
echo "ok\n";
?>
--EXPECT--
ok
