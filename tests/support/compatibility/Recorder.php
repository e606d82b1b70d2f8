<?php

declare(strict_types=1);

use Preheat\BloomFilter;
use Preheat\Cache;
use Preheat\Campaign;
use Preheat\Events\RedisPubSub;
use Preheat\Events\RedisStream;
use Preheat\HotTracker;
use Preheat\Lock;
use Preheat\Metrics;
use Preheat\Queue\Priority;
use Preheat\Queue\Worker;
use Preheat\Queue\WorkQueue;
use Preheat\RateLimiter;
use Preheat\Snapshot;
use Preheat\Stock;
use Preheat\Stop;
use Preheat\Warmer;
use Preheat\Warming\Ramp;
use Preheat\Warming\RampRules;
use Preheat\Warming\Readiness;
use Preheat\Warming\Schedule;

/**
 * Stores something in every format, through the loaded release, and saves it as fixtures.
 *
 * Deadlines inside values are by the wall clock. Those that must not pass are decades away.
 */
final class Recorder
{
    /** Ninety years. preheat cuts a span at a hundred. */
    public const LONG = 90 * 365 * 86_400;

    private const HOSTS_KEY = 'preheat-hosts:1:figures';

    private RedisServer $redis;
    private string $dsn;
    private array $facts = [];

    public function __construct(
        private readonly Release $release,
    ) {}

    public function record(): void
    {
        $topics = [
            $this->values(...),
            $this->entries(...),
            $this->snapshots(...),
            $this->trackers(...),
            $this->guards(...),
            $this->sales(...),
            $this->refunds(...),
            $this->queue(...),
            $this->warming(...),
            $this->earnings(...),
            $this->frameworks(...),
            $this->hosts(...),
            $this->invalidation(...),
        ];
        foreach ($topics as $topic) {
            $this->redis = RedisServer::start();
            $this->dsn = $this->redis->dsn();
            $topic();
        }
        $json = json_encode($this->facts, JSON_PRETTY_PRINT | JSON_PRESERVE_ZERO_FRACTION | JSON_THROW_ON_ERROR);
        file_put_contents($this->release->path('facts.json'), "{$json}\n");
    }

    private function values(): void
    {
        $cache = new Cache($this->dsn, local: false);
        $cache->setMany(KeptValues::all(), INF);
        foreach (array_keys(KeptValues::all()) as $key) {
            $this->facts['kinds'][$key] = RedisScript::kindOf($this->redis->call('GET', "preheat:{$key}"));
        }
        (new Cache($this->dsn, 'json:', codec: 'json', local: false))->setMany(KeptValues::json(), INF);
        $this->save('values');
    }

    private function entries(): void
    {
        $cache = new Cache($this->dsn, local: false);
        $cache->set('expiring', 'for a day', 86_400);
        $cache->remember('absent', null, static fn(): mixed => null);
        $cache->increment('counter', 41);
        $cache->set('tagged', new KeptOrder(1), 86_400, ['orders', 'user:1']);
        $cache->set('tagged-too', 'kept', 86_400, ['orders']);
        $cache->set('invalidated', 'old', 86_400, ['orders', 'user:2']);
        $cache->invalidateTags('user:2');

        $graceful = new Cache($this->dsn, local: false, jitter: 0, staleIfError: 86_400, earlyRefresh: 1);
        $graceful->remember('graceful', 3600, static fn(): string => pause(0.01) ?? 'fresh', ['orders']);
        $graceful->set('stale', 'old', 0.01);
        $graceful->set('reloading', 'old', 0.01);
        $tracker = HotTracker::frequency();
        (new Cache($this->dsn, local: false, tracker: $tracker, hotTtl: 7200))->remember('hot', 3600, static fn() => 1);
        pause(0.02);

        // Each of these loaders dies with its lease.
        $leases = ['loading' => self::LONG, 'reloading' => self::LONG, 'abandoned' => 0.2];
        foreach ($leases as $key => $lockTtl) {
            $dying = new Cache($this->dsn, local: false, lockTtl: $lockTtl, staleIfError: 86_400);
            spawn(static fn() => $dying->remember($key, null, static fn() => posix_kill(getmypid(), SIGKILL)))->wait();
        }
        // These two would expire while a slow test reads them.
        $this->redis->call('EXPIRE', 'preheat:abandoned', 3600);
        $this->redis->call('EXPIRE', 'preheat:absent', 3600);
        $this->save('entries');
    }

    private function snapshots(): void
    {
        $cache = new Cache($this->dsn, local: false);
        $cache->setMany(KeptValues::all(), INF);
        $cache->set('tagged', 'kept', self::LONG, ['orders']);
        $cache->set('expired', 'gone', 2);
        (new Snapshot($cache, $this->release->path('native.snapshot')))->save();
        $json = new Cache($this->dsn, 'json:', codec: 'json', local: false);
        $json->setMany(KeptValues::json(), INF);
        (new Snapshot($json, $this->release->path('json.snapshot')))->save();
        $this->facts['snapshots'] = ['savedAt' => time()];
        // So that a test which follows at once finds it expired too.
        eventually(static fn(): bool => !$cache->has('expired'));
    }

    private function trackers(): void
    {
        $trackers = [
            HotTracker::frequency($this->dsn, 'pages', window: self::LONG),
            HotTracker::decay($this->dsn, 'pages', halfLife: self::LONG),
            HotTracker::rate($this->dsn, 'pages', window: self::LONG, threshold: 100 / self::LONG),
        ];
        foreach ($trackers as $tracker) {
            $tracker->record('home', 5000);
            $tracker->record("caf\u{e9}\x00", 2000);
            $tracker->record('about', 3);
            $tracker->flush();
        }
        $cache = new Cache($this->dsn, local: false, tracker: $trackers[0]);
        $cache->set('home', 'page', INF);
        (new Snapshot($cache, $this->release->path('hot.snapshot')))->save();
        $this->facts['trackers'] = ['recordedAt' => time()];
        $this->save('trackers');
    }

    private function guards(): void
    {
        $filter = new BloomFilter($this->dsn, 'products', 200, 0.001);
        $filter->rebuild(range(1, 100));
        $filter->add('added later');
        $locks = [new Lock($this->dsn, 'import', self::LONG, 'ann')];
        $locks[0]->acquire();
        foreach (['bob', 'eve'] as $owner) {
            ($locks[] = new Lock($this->dsn, 'report', self::LONG, $owner))->acquireShared();
        }
        (new RateLimiter($this->dsn, 'mail', 1 / self::LONG, burst: 5))->tryTake(3);
        $this->save('guards');
    }

    private function sales(): void
    {
        $stock = new Stock($this->dsn, 'tea time');
        $stock->load(['tea' => 10, 'pot' => 1], self::LONG);
        $stock->reserve('confirmed', 'ann', ['tea' => 2, 'pot' => 1]);
        $stock->confirm('confirmed');
        $stock->reserve('held', 'bob', ['tea' => 3], holdFor: self::LONG);
        $stock->reserve('released', 'eve', ['tea' => 1]);
        $stock->release('released');
        $stock->restock(['tea' => 5], 'refund-1');

        $times = ['startsAt' => time() + 2, 'endsAt' => time() + self::LONG];
        $campaign = new Campaign(
            $this->dsn,
            'spring',
            ...$times,
            products: static fn(): array => [
                'tea' => ['quantity' => 10, 'sold' => 2, 'price' => 4.5],
                'pot' => ['quantity' => 1, 'status' => KeptStatus::Open],
                'cup' => ['quantity' => 5, 'enabled' => false],
            ],
            details: static fn(): array => ['title' => 'Spring sale', 'sample' => new KeptOrder(3)],
            onStart: static fn(): bool => true,
        );
        eventually(static fn(): bool => $campaign->tick()['started']);
        $campaign->reserve('order-1', 'ann', ['tea' => 2]);
        $campaign->stock()->confirm('order-1');
        $this->facts['sales'] = ['confirmedAt' => $stock->sales()[0]['confirmedAt'], ...$times];
        // The last call, so that the hold is overdue but still stored.
        $stock->reserve('overdue', 'joe', ['tea' => 4], holdFor: 0.01);
        $this->save('sales');
    }

    private function refunds(): void
    {
        $stock = new Stock($this->dsn, 'tea time');
        $stock->load(['tea' => 10, 'pot' => 2], self::LONG);
        $stock->reserve('refunded', 'ann', ['tea' => 2]);
        $stock->confirm('refunded');
        $stock->refund('refunded');
        $stock->reserve('extended', 'bob', ['pot' => 2], holdFor: 60);
        $this->facts['refunds'] = ['heldUntil' => time() + intdiv(self::LONG, 2)];
        $stock->extend('extended', $this->facts['refunds']['heldUntil']);
        $stock->withdraw(['tea' => 3, 'pot' => 1], 'breakage');
        $this->save('refunds');
    }

    private function queue(): void
    {
        $queue = new WorkQueue($this->dsn, 'catalog', batchSize: 2, retries: 0);
        $load = static fn(array $keys): array => (
            in_array('bad', $keys, true) ? throw new RuntimeException('no database') : ['a' => 1]
        );
        $warmer = (new Warmer(new Cache(), retries: 0))->register('*', $load);
        $failed = $queue->enqueue(['a', 'b', 'bad']);
        (new Worker($queue, $warmer))->run(new Stop(), static fn(): mixed => null, untilEmpty: true);

        // A worker dies with the first batch of this job.
        $taken = $queue->enqueue(['taken', "\xff\x00", 'normal']);
        $dying = (new Warmer(new Cache()))->register('*', static fn() => posix_kill(getmypid(), SIGKILL));
        $oneByOne = new WorkQueue($this->dsn, 'catalog', prefetch: 1);
        spawn(static fn() => (new Worker($oneByOne, $dying))->run(new Stop()))->wait();
        $low = $queue->enqueue(['low'], Priority::Low, minTtl: 600);
        $high = $queue->enqueue(['high'], Priority::High, force: true);

        (new RedisStream($this->dsn, 'changes'))->deadLetters()->add("{\"cut\xff", 'it is not JSON');
        (new RedisPubSub($this->dsn, 'news', 'prices'))->deadLetters()->add('{}', 'it has no type');
        $this->facts['jobs'] = ['failed' => $failed->id, 'taken' => $taken->id, 'low' => $low->id, 'high' => $high->id];
        $this->facts['queue'] = ['recordedAt' => time()];
        $this->save('queue');
    }

    private function warming(): void
    {
        $ones = static fn(array $keys): array => array_fill_keys($keys, 1);
        $warmer = (new Warmer(new Cache(prefix: 'warmed:')))->register('*', $ones);
        (new Schedule($this->dsn, 'finished', $warmer, static fn(): array => ['a'], interval: 86_400))->run();
        $stop = new Stop();
        $source = static function () use ($stop): Generator {
            yield from ['b', 7];
            $stop->request();
            yield from ['c', 'd'];
        };
        (new Schedule($this->dsn, 'interrupted', $warmer, $source, interval: 86_400, checkpoint: 2))->run($stop);

        $watched = new Cache(prefix: 'watched:');
        $ramp = new Ramp($this->dsn, 'launch', $watched, new RampRules([25, 100]));
        $ramp->start();
        $watched->remember('a', null, static fn(): int => 1);
        $watched->getMany(['a']);
        $watched->getMany(['a', 'b']);
        $admitted = array_values(array_filter(range(1, 20), $ramp->admits(...)));
        (new Ramp($this->dsn, 'over', $watched))->finish();
        (new Readiness($watched, static fn(): array => ['a', 'b'], share: 0.5))->probe();
        $this->facts['warming'] = [
            'recordedAt' => time(),
            'admitted' => implode(' ', $admitted),
            // These live in shared memory alone, so they are kept as values.
            'preheat-ramp-host:1:' => (new Cache(null, 'preheat-ramp-host:1:'))->getMany([
                'percent:launch',
                'reported:launch',
            ]),
            'preheat-ready:1:' => (new Cache(null, 'preheat-ready:1:'))->getMany(['default']),
        ];
        $this->save('warming');
    }

    private function earnings(): void
    {
        (new Host(['preheat.publish_metrics' => 1]))->run(static function (string $dsn): void {
            $pages = static fn(array $keys): array => array_fill_keys($keys, 'html');
            $cache = (new Cache($dsn))->define('page_*', $pages, ttl: INF, tags: ['pages']);
            (new Warmer($cache))->warm(['page_1', 'page_2', 'page_3'], run: 'launch');
            $cache->get('page_1');
            eventually(static fn(): bool => Metrics::earnings($cache)['runs'][0]['read'] === 1);
        }, $this->dsn);
        $this->save('earnings');
    }

    private function frameworks(): void
    {
        $cache = laravel([
            'database.redis' => ['options' => ['prefix' => 'app:'], 'cache' => connection($this->redis)],
        ])['cache'];
        $cache->forever('order', new KeptOrder(1));
        $cache->increment('visits', 41);
        $cache->tags(['orders', 'user:1'])->forever('latest', 'tagged');
        $cache->lock('import', self::LONG, 'ann')->acquire();
        app(Illuminate\Cache\RateLimiter::class)->hit('login', 86_400);

        $pool = new Preheat\Symfony\Adapter($this->dsn, prefix: 'symfony:');
        $pool->save($pool->getItem('order')->set(new KeptOrder(2))->tag('orders'));
        $wrapper = new Symfony\Component\Cache\Adapter\TagAwareAdapter($pool);
        $wrapper->save($wrapper->getItem('wrapped')->set('in a wrapper')->tag('news'));
        $this->save('frameworks');
    }

    private function hosts(): void
    {
        $dsn = $this->dsn;
        (new Host(['preheat.publish_metrics' => 1]))->run(static function () use ($dsn): void {
            $cache = new Cache($dsn, 'shop:', tracker: HotTracker::frequency($dsn));
            $cache->remember('tea', null, static fn(): string => 'green');
            $cache->getMany(['tea', 'pot']);
            Metrics::gauge('baskets', 3, ['shop' => 'north']);
            eventually(static fn(): bool => (Metrics::fleet($cache)[0]['gauges'] ?? []) !== []);
        });
        // The recording machine's name and paths have no place in a fixture.
        [$id, $figures] = $this->redis->call('HGETALL', self::HOSTS_KEY);
        $figures = str_replace('"name":' . json_encode(gethostname()), '"name":"web-1"', $figures);
        $figures = preg_replace('/"file":"[^"]*"/', '"file":"/dev/shm/preheat"', $figures);
        $this->redis->call('HSET', self::HOSTS_KEY, $id, $figures);
        $this->write('hosts', RedisScript::capture($this->redis, $this->redis->call('KEYS', 'preheat-hosts:*')));
    }

    private function invalidation(): void
    {
        $this->redis->call('ACL', 'SETUSER', 'default', '-client');
        $subscriber = new Resp($this->redis->port);
        $subscriber->call('PSUBSCRIBE', '*');
        (new Cache($this->dsn, local: false))->delete('tea', "pot\x00");
        [, , $channel, $message] = $subscriber->read();
        $this->write('invalidation', [['PUBLISH', $channel, $message]]);
    }

    private function save(string $topic): void
    {
        $keys = preg_grep('/^preheat-hosts:/', $this->redis->call('KEYS', '*'), PREG_GREP_INVERT);
        $this->write($topic, RedisScript::capture($this->redis, $keys));
    }

    private function write(string $topic, array $commands): void
    {
        file_put_contents($this->release->path("{$topic}.redis"), RedisScript::format($commands));
    }
}
