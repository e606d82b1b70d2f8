--TEST--
Each setting of framework.cache is honoured or refused by name
--FILE--
<?php
use Symfony\Component\Cache\Adapter\{RedisAdapter, TagAwareAdapter};
use Symfony\Component\Cache\Marshaller\{DeflateMarshaller, SodiumMarshaller};
use Symfony\Component\DependencyInjection\{ContainerBuilder, Reference};
use Symfony\Contracts\Cache\ItemInterface;

require __DIR__ . '/symfony.inc';

/** The services of a new application with these settings. */
function shop(array $cache, ?Closure $configure = null): Psr\Container\ContainerInterface
{
    static $count = 0;
    Shop::$configure = function (ContainerBuilder $container) use ($cache, $configure) {
        $container->loadFromExtension('framework', ['cache' => $cache]);
        $configure?->__invoke($container);
    };
    $shop = new Shop('e' . $count++, false);
    try {
        $shop->boot();
    } finally {
        set_exception_handler(null);
    }
    return $shop->getContainer();
}

final class Report
{
    public int $loads = 0;

    public function __invoke(ItemInterface $item): int
    {
        $item->expiresAfter(500);
        return ++$this->loads;
    }
}

[$main, $other] = [RedisServer::start(), RedisServer::start()];
$holds = fn(string $key) => array_map(fn($redis) => count($redis->call('KEYS', "*:{$key}")), [$main, $other]);
$never = fn() => throw new LogicException('must not run');
$ours = ['adapter' => 'cache.adapter.preheat', 'public' => true];

$_ENV['REDIS_URL'] = $main->dsn();
$_ENV['OTHER_URL'] = str_replace('redis://', 'redis+ring://', $other->dsn());
$services = shop(['pools' => [
    'by_dsn' => ['provider' => $other->dsn(), 'default_lifetime' => '5 minutes'] + $ours,
    'by_env' => ['provider' => '%env(OTHER_URL)%', 'tags' => true] + $ours,
    'by_service' => ['provider' => 'app.redis', 'default_lifetime' => 70] + $ours,
    'inherited' => ['adapter' => 'by_service', 'public' => true],
    'chained' => ['adapters' => ['cache.adapter.array', ['name' => 'cache.adapter.preheat', 'provider' => $other->dsn()]], 'default_lifetime' => 90, 'tags' => true, 'public' => true],
    'tags' => $ours,
    'tagged_elsewhere' => ['tags' => 'tags'] + $ours,
    'cleared' => ['clearer' => 'app.clearer'] + $ours,
    'bussed' => ['early_expiration_message_bus' => 'messenger.default_bus'] + $ours,
]], function (ContainerBuilder $container) use ($other) {
    $container->register('app.redis', Redis::class)->setFactory([RedisAdapter::class, 'createConnection'])->setArguments(["redis://127.0.0.1:{$other->port}", ['timeout' => 20]]);
    $container->register('app.clearer', Symfony\Component\HttpKernel\CacheClearer\Psr6CacheClearer::class)->setPublic(true);
    $container->register('by_name', TagAwareAdapter::class)->setArguments([new Reference('cleared'), '$tagsPool' => new Reference('tags')])->setPublic(true);
    $container->register('report', Report::class)->setPublic(true);
    $container->loadFromExtension('framework', ['messenger' => ['enabled' => true]]);
    $container->setAlias('by_env.cache', 'preheat.cache.by_env')->setPublic(true);
    $container->register(DeflateMarshaller::class)->setDecoratedService('cache.default_marshaller')->addArgument(new Reference('.inner'));
});
$lives = ['by_dsn' => 300, 'by_env' => -1, 'by_service' => 70, 'inherited' => 70, 'chained' => 90];
foreach ($lives as $name => $life) {
    same([$name, $name, [0, 1]], [$services->get($name)->get($name, fn() => $name), $services->get($name)->get($name, $never), $holds($name)]);
    between(min($life, $life / 2), $life, $other->call('TTL', $other->call('KEYS', "*:{$name}")[0]));
}
same('by_env', $services->get('by_env.cache')->get('by_env'));

$tagged = $services->get('tagged_elsewhere');
same([TagAwareAdapter::class, 1, 1], [$tagged::class, $tagged->get('a', fn($item) => $item->tag('t') ? 1 : 0), $tagged->get('a', $never)]);
$services->get('by_name')->get('b', fn($item) => $item->tag('t') ? 1 : 0);
same([true, false], [$tagged->invalidateTags(['t']), $tagged->hasItem('a')]);
eventually(fn() => !$services->get('by_name')->hasItem('b'), 'the tag to be invalidated in both pools that share it');

$services->get('cleared')->get('cleared', fn() => 1);
same([[1, 0], null, [0, 0]], [$holds('cleared'), $services->get('app.clearer')->clear(''), $holds('cleared')]);

// With no transport, the bus handles the message at once. Its handler saves the new value.
[$bussed, $report] = [$services->get('bussed'), $services->get('report')];
$bussed->setLogger($log = new class extends Psr\Log\AbstractLogger {
    public array $messages = [];

    public function log($level, $message, array $context = []): void
    {
        $this->messages[] = $message;
    }
});
same([1, 1, 2, 2], [$bussed->get('r', $report), $bussed->get('r', $report), $bussed->get('r', $report, 1e18), $bussed->get('r', $never)]);
contains('was computed online', end($log->messages));

$chain = ['adapters' => ['cache.adapter.array', ['name' => 'cache.adapter.preheat', 'provider' => $other->dsn()]]];
shop(['app' => 'chain', 'pools' => ['chain' => $chain]])->get('cache.app')->get('on_chain', fn() => 1);
same([0, 1], $holds('on_chain'));
$public = ['public' => true];
$services = shop(['app' => 'chain', 'pools' => ['chain' => $chain + $public, 'child' => ['adapter' => 'chain'] + $public, 'on_app' => $public]]);
foreach (['chain', 'child', 'on_app'] as $name) {
    same([1, [0, 1]], [$services->get($name)->get("in_{$name}", fn() => 1), $holds("in_{$name}")], $name);
}

// The default provider is used unless REDIS_URL or preheat.dsn says where the cache is.
$warnings = [];
$services = shop(['default_redis_provider' => '%env(OTHER_URL)%']);
set_error_handler(function (int $level, string $message) use (&$warnings) {
    $warnings[] = $message;
}, E_USER_DEPRECATED);
$services->get('cache.app')->get('both', fn() => 1);
(new Preheat\Symfony\PreheatExtension())->load([['options' => ['prefix' => 'unused:']]], new ContainerBuilder());
restore_error_handler();
same([1, 0], $holds('both'));
contains('REDIS_URL, not framework.cache.default_redis_provider', implode("\n", $warnings));
contains('preheat.options.prefix has no effect', implode("\n", $warnings));
unset($_ENV['REDIS_URL']);
shop(['default_redis_provider' => '%env(OTHER_URL)%'])->get('cache.app')->get('provided', fn() => 1);
same([0, 1], $holds('provided'));
$named = fn(ContainerBuilder $container) => $container->loadFromExtension('preheat', ['dsn' => $main->dsn()]);
shop(['default_redis_provider' => $other->dsn()], $named)->get('cache.app')->get('named', fn() => 1);
same([1, 0], $holds('named'));

$opaque = fn(ContainerBuilder $container) => $container->register('app.redis', Redis::class);
throws(ValueError::class, fn() => shop(['default_redis_provider' => 'app.redis'], $opaque)->get('cache.app'), 'default_redis_provider');
throws(InvalidArgumentException::class, fn() => shop(['pools' => ['own' => ['provider' => 'app.redis'] + $ours]], $opaque), 'provider of the cache pool "own"');

$_ENV['REDIS_URL'] = $main->dsn();
$encrypt = fn(ContainerBuilder $container) => $container->register(SodiumMarshaller::class)->setDecoratedService('cache.default_marshaller')->setArguments([['key'], new Reference('.inner')]);
throws(InvalidArgumentException::class, fn() => shop([], $encrypt), 'cache.default_marshaller is ' . SodiumMarshaller::class);
$allowed = function (ContainerBuilder $container) use ($encrypt) {
    $encrypt($container);
    $container->loadFromExtension('preheat', ['ignore_marshaller' => true]);
};
same(1, shop(['prefix_seed' => 'one'], $allowed)->get('cache.app')->get('seeded', fn() => 1));
same([1, 2], array_map(fn($seed) => shop(['prefix_seed' => $seed])->get('cache.app')->get('seeded', fn() => 2), ['one', 'two']));
echo "ok\n";
?>
--EXPECT--
ok
