--TEST--
A cookie that Swoole's HTTP client adds to a cached array reaches no other reader
--SKIPIF--
<?php needsSwoole();
--FILE--
<?php
use Swoole\Coroutine;
use Swoole\Coroutine\Http\{Client, Server};

Coroutine::set(['hook_flags' => 0]);
Coroutine\run(function () {
    $server = new Server('127.0.0.1', Port::claim());
    $server->handle('/', function ($request, $response) {
        $response->cookie($request->get['name'], $request->get['value']);
        $response->end(json_encode($request->cookie));
    });
    Coroutine::create($server->start(...));
    $visit = function (array $cookies, string $name, string $value) use ($server): array {
        $client = new Client('127.0.0.1', $server->port);
        $client->cookies = $cookies;
        check($client->get("/?name={$name}&value={$value}"), 'the server answers');
        return ['sent' => json_decode($client->body, true), 'kept' => $client->cookies];
    };

    $defaults = ['theme' => 'dark', 'language' => 'en'];
    foreach (Placement::cases() as $placement) {
        $trial = new WriteTrial($placement, $defaults);
        $trial->store();
        foreach (WriteTrial::SECOND_HOLDER as $secondHolder) {
            $trial->write('a new cookie', fn($read) => $visit($read(), 'session', 'ann'), $secondHolder);
            $trial->write('a changed cookie', fn($read) => $visit($read(), 'theme', 'pale'), $secondHolder);
        }

        // Both users have read the key before either's reply arrives.
        $visits = [];
        $user = function (string $user, Closure $read) use ($visit, $placement, &$visits) {
            $visits[$user] = $visit($placement->unwrap($read(newCache(), $placement->value)), $user, 'secret');
        };
        Coroutine::join([
            Coroutine::create($user, 'ann', Samples::workerCopy(...)),
            Coroutine::create($user, 'bob', fn($cache, $key) => $cache->get($key)),
        ]);
        foreach (['ann', 'bob'] as $name) {
            same(['sent' => $defaults, 'kept' => $defaults + [$name => 'secret']], $visits[$name], "{$name}'s cookies");
        }
        $visits = [];
        $trial->verify('two users at once');
    }
    $server->shutdown();
});
echo "ok\n";
?>
--EXPECT--
ok
