--TEST--
Swoole's HTTP/2 client sends cached headers, and the one that it adds is not cached
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php
use Swoole\Coroutine;

$port = Port::claim();
$server = (new Host())->spawn(function () use ($port) {
    Coroutine::set(['hook_flags' => 0]);
    Coroutine\run(function () use ($port) {
        $server = new Coroutine\Http\Server('127.0.0.1', $port);
        $server->handle('/', fn($request, $response) => $response->end(json_encode([$request->header, $request->post])));
        mark('listening');
        $server->start();
    });
});
awaitMark('listening');

Coroutine::set(['hook_flags' => 0]);
Coroutine\run(function () use ($port) {
    $client = new Coroutine\Http2\Client('127.0.0.1', $port);
    check($client->connect(), 'the client connects');
    $post = function (Closure $read) use ($client): array {
        $request = new Swoole\Http2\Request();
        $request->method = 'POST';
        $request->headers = $read();
        $request->data = ['item' => '7'];
        check($client->send($request) > 0, 'the request is sent');
        [$headers, $form] = json_decode($client->recv()->data, true);
        same(['value 1', ['item' => '7']], [$headers['x-header-1'], $form]);
        return $headers;
    };
    // With eight headers the table is full, so one more moves it.
    foreach ([8, 1, 3] as $count) {
        $numbers = range(1, $count);
        $headers = array_combine(preg_filter('/^/', 'x-header-', $numbers), preg_filter('/^/', 'value ', $numbers));
        foreach (Placement::cases() as $placement) {
            $trial = new WriteTrial($placement, $headers);
            $trial->store();
            foreach (WriteTrial::SECOND_HOLDER as $secondHolder) {
                $trial->write("a form with {$count} headers", $post, $secondHolder);
            }
        }
    }
    $client->close();
});
echo "ok\n";
?>
--EXPECT--
ok
