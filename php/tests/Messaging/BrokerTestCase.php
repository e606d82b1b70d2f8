<?php

declare(strict_types=1);

namespace Preheat\Tests\Messaging;

use Child;
use Closure;
use PHPUnit\Framework\TestCase;
use Preheat\Cache;
use Preheat\Stop;
use Preheat\Tests\SharedRedis;
use RabbitServer;

/** Gives each test names of its own on the shared servers, and ends the processes that it leaves. */
abstract class BrokerTestCase extends TestCase
{
    protected string $name;
    protected Cache $cache;
    /** @var list<Child> */
    private array $children = [];

    protected function setUp(): void
    {
        $this->name = bin2hex(random_bytes(6));
        $this->cache = new Cache(SharedRedis::dsn(), "{$this->name}:", local: false, lockTtl: 600);
    }

    protected function tearDown(): void
    {
        array_map(static fn(Child $child): mixed => $child->kill(), $this->children);
    }

    protected function rabbit(): RabbitServer
    {
        if (!RabbitServer::isInstalled()) {
            self::markTestSkipped('RabbitMQ is not installed; PREHEAT_RABBITMQ_SERVER can name its start script');
        }
        return RabbitServer::shared();
    }

    /** Runs a Worker's or a Listener's run() in a process that SIGTERM stops. */
    protected function start(Closure $run): Child
    {
        $log = scratch("{$this->name}.log");
        return $this->children[] = spawn(static function () use ($run, $log): mixed {
            $stop = new Stop();
            $note = static fn(string $line): int => file_put_contents($log, "{$line}\n", FILE_APPEND);
            return $stop->onSignals(static fn(): mixed => $run($stop, $note));
        });
    }

    protected function finish(Child $child): mixed
    {
        $child->signal(SIGTERM);
        return $child->result();
    }

    protected function awaitTrouble(string $text): string
    {
        $log = scratch("{$this->name}.log");
        eventually(
            static fn(): bool => is_file($log) && str_contains(file_get_contents($log), $text),
            "the line '{$text}'",
        );
        return file_get_contents($log);
    }
}
