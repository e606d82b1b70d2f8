--TEST--
Each build has its own file for preheat.shm_path, which another build frees once its last process has gone
--FILE--
<?php
use Preheat\Cache;

$host = new Host();
$path = $host->ini['preheat.shm_path'];
$read = fn() => (new Cache())->get('key', 'miss');

// The process that opened the file ends. Its fork goes on, as a daemon does.
$host->run(function () {
    (new Cache())->set('key', 'old');
    if (pcntl_fork() === 0) {
        awaitMark('deployed');
        file_put_contents(scratch('read'), (new Cache())->get('key'));
        mark('read');
        posix_kill(getmypid(), SIGKILL);
    }
});
[$own] = glob("$path.*");
same(1, preg_match('/\.[0-9a-f]{16}$/', $own));
same([0, 0o600], [filesize($path), fileperms($own) & 0o777]);
contains($own, Process::run([...Process::php($host->ini), '--ri', 'preheat']));

// Under another fingerprint, the file is an earlier build's.
rename($own, $old = "$path.0123456789abcdef");
same('miss', $host->run($read));
same(true, $host->run(fn() => (new Cache())->set('key', 'new')));
check(is_file($old), 'a file in use is kept');
mark('deployed');
awaitMark('read');
same('old', file_get_contents(scratch('read')));

eventually(fn() => $host->run($read) === 'new' && glob("$path.*") === [$own], 'the unused file to be removed');
echo "ok\n";
?>
--EXPECT--
ok
