--TEST--
A Symfony site goes from its Redis pools to preheat and back, with no stale read and no load of a key in use
--SKIPIF--
<?php extension_loaded('redis') || skip('phpredis is not loaded');
--FILE--
<?php
use Preheat\Symfony\PreheatBundle;
use Symfony\Bundle\FrameworkBundle\Console\Application;
use Symfony\Bundle\FrameworkBundle\FrameworkBundle;
use Symfony\Component\Config\Loader\LoaderInterface;
use Symfony\Component\Console\Input\ArrayInput;
use Symfony\Component\Console\Output\BufferedOutput;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Exception\InvalidArgumentException;
use Symfony\Component\HttpKernel\Kernel;

require __DIR__ . '/../frameworks/libraries.inc';
require __DIR__ . '/steps.inc';

final class Site extends Kernel
{
    public function __construct(private string $dsn, private string $step, private string $adapter, bool $debug = false, private array $pool = [])
    {
        parent::__construct('s' . md5("{$dsn} {$step} {$adapter}"), $debug);
        $this->boot();
    }

    public function registerBundles(): iterable
    {
        return $this->step === 'redis' ? [new FrameworkBundle()] : [new FrameworkBundle(), new PreheatBundle()];
    }

    public function getProjectDir(): string
    {
        return scratch();
    }

    public function registerContainerConfiguration(LoaderInterface $loader): void
    {
        $loader->load(function (ContainerBuilder $container) {
            $container->loadFromExtension('framework', ['secret' => 'test', 'http_method_override' => false, 'cache' => [
                'prefix_seed' => 'shop',
                'default_redis_provider' => $this->dsn,
                'app' => $this->step === 'preheat' ? 'cache.adapter.preheat' : "cache.adapter.{$this->adapter}",
                'pools' => ['catalog' => ['tags' => true, 'default_lifetime' => 700, 'public' => true] + $this->pool],
            ]]);
            $container->register('logger', Psr\Log\NullLogger::class);
            if (str_ends_with($this->step, '-first')) {
                $container->loadFromExtension('preheat', ['switch' => ['first' => strstr($this->step, '-', true)]]);
            }
        });
    }

    public function clearSecond(): void
    {
        $console = new Application($this);
        $console->setAutoExit(false);
        $input = new ArrayInput(['command' => 'cache:pool:clear', 'pools' => ['preheat.switch.second']]);
        same(0, $console->run($input, $output = new BufferedOutput()), "the status after {$output->fetch()}");
    }

    public function server(): Server
    {
        $pool = $this->getContainer()->get('catalog');
        // Symfony's tags remember their versions for 0.15 s, where a new request would not.
        $fresh = fn() => $pool instanceof Symfony\Component\Cache\Adapter\TagAwareAdapter
            ? new ($pool::class)((new ReflectionProperty($pool, 'pool'))->getValue($pool))
            : $pool;
        return new Server(
            fn(string $key, Closure $load) => $fresh()->get($key, function ($item) use ($key, $load) {
                $item->expiresAfter(5000)->tag([$key[0], 'all']);
                return $load();
            }),
            fn(string $key, mixed $value) => $fresh()->save($fresh()->getItem($key)->set($value)->tag($key[0])),
            fn(string $key) => $fresh()->deleteItem($key),
            fn(string $group) => $fresh()->invalidateTags([$group]),
            $this->clearSecond(...),
        );
    }
}

foreach (['redis', 'redis_tag_aware'] as $seed => $adapter) {
    $redis = RedisServer::start();
    $steps = ['redis', 'redis-first', 'preheat-first', 'preheat'];
    $sites = array_combine($steps, array_map(fn(string $step) => new Site($redis->dsn(), $step, $adapter), $steps));
    $servers = array_map(fn(Site $site) => $site->server(), $sites);
    walkThereAndBack($servers, $seed);
    checkThatWritesBeatCopies($servers);

    // A copy lives as long as its source would have, which the item of a plain save() does not tell.
    $redis->call('FLUSHALL');
    $app = array_map(fn(Site $site) => $site->getContainer()->get('cache.app'), $sites);
    $app['redis']->save($app['redis']->getItem('brief')->set(false)->expiresAfter(300));
    $app['redis']->save($app['redis']->getItem('lasting')->set(null));
    foreach (['preheat-first' => 'preheat', 'redis-first' => 'redis'] as $step => $end) {
        $items = iterator_to_array($app[$step]->getItems(['brief', 'lasting', 'absent']));
        equal(['brief' => true, 'lasting' => true, 'absent' => false], array_map(fn($item) => $item->isHit(), $items));
        $sites[$step]->clearSecond();
        same([false, null], [$app[$end]->get('brief', fn() => 'cold'), $app[$end]->get('lasting', fn() => 'cold')]);
        same(1, count($copies = $redis->call('KEYS', '*brief')), 'the copies');
        between(200, 300, $redis->call('TTL', $copies[0]));
    }
    same('forced', $app['preheat-first']->get('brief', fn() => 'forced', INF));
    same('forced', $app['redis-first']->get('brief', fn() => 'cold'));
}

$pool = (new Site($redis->dsn(), 'preheat-first', 'redis', debug: true))->getContainer()->get('cache.app');
same([array_fill(0, 8, 'loaded'), 1], [stampede(fn(Closure $load) => $pool->get('popular', $load)), marks('load')]);
throws(InvalidArgumentException::class, fn() => new Site($redis->dsn(), 'redis-first', 'filesystem'), '"cache.app", which is not a Redis pool');
$bus = ['early_expiration_message_bus' => 'messenger.default_bus'];
throws(InvalidArgumentException::class, fn() => new Site(RedisServer::start()->dsn(), 'redis-first', 'redis', pool: $bus), 'early_expiration_message_bus');
echo "ok\n";
?>
--EXPECT--
ok
