--TEST--
Settings, uploads and headers that Swoole adds to a cached array reach no other reader
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php
use Swoole\Coroutine;
use Swoole\Coroutine\Http\{Client, Server};

Coroutine::set(['hook_flags' => 0]);
Coroutine\run(function () {
    $server = new Server('127.0.0.1', Port::claim());
    $respond = null;
    $server->handle('/', function ($request, $response) use (&$respond) {
        $respond($response);
    });
    $server->handle('/socket', fn($request, $response) => $response->upgrade());
    Coroutine::create($server->start(...));

    $newClient = fn() => new Client('127.0.0.1', $server->port);
    $configure = fn(Closure $create) => function (Closure $read) use ($create): array {
        $client = $create();
        $client->setting = $read();
        $client->set(['timeout' => 9]);
        return $client->setting;
    };
    $serve = function (string $property, Closure $add) use ($newClient, &$respond): Closure {
        return function (Closure $read) use ($property, $add, $newClient, &$respond): array {
            $respond = function ($response) use ($property, $add, $read, &$written) {
                $response->$property = $read();
                $add($response);
                $written = $response->$property;
                $response->end();
            };
            check($newClient()->get('/'), 'the server answers');
            $respond = null;
            return $written;
        };
    };
    $writers = [
        "the HTTP client's settings" => $configure($newClient),
        "the HTTP/2 client's settings" => $configure(fn() => new Coroutine\Http2\Client('127.0.0.1', $server->port)),
        "the TCP client's settings" => $configure(fn() => new Coroutine\Client(SWOOLE_SOCK_TCP)),
        'uploads' => function (Closure $read) use ($newClient): array {
            $client = $newClient();
            $client->uploadFiles = $read();
            $client->addData('private', 'field');
            return $client->uploadFiles;
        },
        "a WebSocket's headers" => function (Closure $read) use ($newClient): array {
            $client = $newClient();
            $client->setHeaders($read());
            check($client->upgrade('/socket'), 'the connection is upgraded');
            return array_keys($client->requestHeaders);
        },
        "a response's headers" => $serve('header', fn($response) => $response->header('X-User', 'ann')),
        "a response's cookies" => $serve('cookie', fn($response) => $response->cookie('session', 'ann')),
        "a response's trailers" => $serve('trailer', fn($response) => $response->trailer('x-sum', '1')),
    ];
    foreach (Placement::cases() as $placement) {
        foreach ([['x-first' => 'a=1', 'x-second' => 'b=2'], ['a=1', 'b=2']] as $array) {
            $trial = new WriteTrial($placement, $array);
            $trial->store();
            foreach ($writers as $name => $write) {
                foreach (WriteTrial::SECOND_HOLDER as $secondHolder) {
                    $trial->write($name, $write, $secondHolder);
                }
            }
        }
    }
    $server->shutdown();
});
echo "ok\n";
?>
--EXPECT--
ok
