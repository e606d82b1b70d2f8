--TEST--
A default that is an expression leaves a class's shape the same, evaluated or not, with OPcache or without
--FILE--
<?php
file_put_contents($classes = scratch('classes.php'), '<?php
    define("LIMIT", 5);
    enum State { case Open; case Closed; }
    class Ticket { public State $state = State::Open; public $limit = LIMIT; public ?int $owner = null; }');
$host = new Host();
$hosts = [];
foreach ([0, 1] as $opcache) {
    $hosts[] = new Host(['opcache.enable_cli' => $opcache, 'opcache.file_update_protection' => 0] + $host->ini);
}
foreach ($hosts as $writer) {
    $writer->run(function () use ($classes) {
        require $classes;
        $ticket = new Ticket();
        [$ticket->state, $ticket->limit] = [State::Closed, null];
        (new Preheat\Cache())->set('ticket', $ticket);
    });
    foreach ($hosts as $reader) {
        same(['Closed', null, null], $reader->run(function () use ($classes) {
            require $classes;
            $ticket = (new Preheat\Cache())->get('ticket');
            return [$ticket->state->name, $ticket->limit, $ticket->owner];
        }));
    }
}
echo "ok\n";
?>
--EXPECT--
ok
