--TEST--
A request sees the images that it holds whole to its very end, whatever becomes of their entries
--SKIPIF--
<?php needsFpm();
--FILE--
<?php
$fpm = Fpm::start(2, ['preheat.shm_size' => '256K', 'preheat.image_size' => '256K', 'session.save_path' => scratch()]);
$fates = ['replaced', 'deleted', 'cleared', 'evicted'];

$holder = $fpm->page(function () use ($fates) {
    $cache = newCache();
    $held = [];
    foreach ($fates as $number => $fate) {
        foreach (ImageTrial::values($number) as $kind => $value) {
            $cache->set("{$fate} {$kind}", $value);
            $held[$number][$kind] = ImageTrial::pin($cache, "{$fate} {$kind}");
        }
    }
    $stage = function (string $stage) use ($cache, $held) {
        $cache->set('late', ["read in {$stage}"]);
        $late = ImageTrial::pin($cache, 'late');
        mark("{$_GET['run']}: in {$stage}");
        awaitMark("{$_GET['run']}: churned in {$stage}");
        file_put_contents(scratch("{$_GET['run']}-{$stage}"), serialize([$held, $late]));
        mark("{$_GET['run']}: looked in {$stage}");
    };
    register_shutdown_function($stage, 'a shutdown function');
    $GLOBALS['last'] = new class ($stage) {
        public function __construct(private Closure $stage) {}
        public function __destruct() { ($this->stage)('a destructor'); }
    };
    // With no shutdown function of its own, the session is written after this extension has ended the request.
    session_set_save_handler(new class ($stage) extends SessionHandler {
        public function __construct(private Closure $stage) {}
        public function write(string $id, string $data): bool {
            file_put_contents(scratch("{$_GET['run']}-session"), $data);
            ($this->stage)('a save handler');
            return true;
        }
    }, false);
    session_start();
    $_SESSION['held'] = $held;
    ob_start(fn($output) => $stage('an output handler') ?? $output);
    $stage('the script');
    if ($_GET['run'] === 'finished') {
        fastcgi_finish_request();
        $stage('the rest of the script');
    }
});

$runs = [
    'ordinary' => ['the script', 'a shutdown function', 'a destructor', 'an output handler', 'a save handler'],
    'finished' => ['the script', 'an output handler', 'the rest of the script', 'a shutdown function', 'a destructor', 'a save handler'],
];
$expected = array_map(ImageTrial::values(...), array_keys($fates));
foreach ($runs as $run => $stages) {
    $request = $fpm->send($holder, ['run' => $run]);
    foreach ($stages as $stage) {
        // fastcgi_finish_request() returns only when the client has hung up.
        $stage === 'the rest of the script' && same('', $request->body());
        awaitMark("{$run}: in {$stage}");
        $fpm->run(function () {
            $cache = newCache();
            foreach (ImageTrial::values(9) as $kind => $value) {
                $cache->set("replaced {$kind}", $value);
                Samples::identical($value, ImageTrial::pin($cache, "replaced {$kind}"));
                $cache->delete("deleted {$kind}");
            }
            $cache->clear('cleared');
            same([], $cache->getMany(['deleted rows', 'cleared rows']));
        });
        $fpm->run(function () {
            ImageTrial::churn();
            check(!ImageTrial::isHit(newCache(), 'evicted rows'), 'the image has been evicted');
        });
        mark("{$run}: churned in {$stage}");
        awaitMark("{$run}: looked in {$stage}");
        same(serialize([$expected, ["read in {$stage}"]]), file_get_contents(scratch("{$run}-{$stage}")), "what {$stage} saw");
    }
    same($run === 'finished' ? '' : serialize([null]), $request->body());
    same('held|' . serialize($expected), file_get_contents(scratch("{$run}-session")), 'the session');
}
same('', logged());
check(!str_contains($fpm->master->output(), 'exited'), 'no worker has died');
echo "ok\n";
?>
--EXPECT--
ok
