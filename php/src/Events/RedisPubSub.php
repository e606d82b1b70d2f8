<?php

declare(strict_types=1);

namespace Preheat\Events;

use Preheat\Internal\Subscription;
use Preheat\Messaging\DeadLetters;
use Preheat\Messaging\Delivery;
use Preheat\Messaging\MessageSource;
use Preheat\Messaging\RedisDeadLetters;

/** Redis Pub/Sub channels. Whatever is published while no consumer is connected is lost. */
final class RedisPubSub implements MessageSource
{
    private readonly Subscription $subscription;
    private readonly DeadLetters $deadLetters;

    public function __construct(#[\SensitiveParameter] string $dsn, string ...$channels)
    {
        $this->subscription = new Subscription($dsn, array_values($channels));
        $this->deadLetters = RedisDeadLetters::ofEvents($dsn, 'channels:' . implode(',', $channels));
    }

    public function receive(int $limit, float $wait): array
    {
        return array_map(
            static fn(string $message): Delivery => new Delivery($message),
            $this->subscription->receive($limit, $wait),
        );
    }

    public function keep(Delivery ...$deliveries): bool
    {
        return true;
    }

    /** Pub/Sub has no acknowledgements. */
    public function acknowledge(Delivery ...$deliveries): void {}

    public function close(Delivery ...$unfinished): void
    {
        $this->subscription->close();
    }

    public function deadLetters(): DeadLetters
    {
        return $this->deadLetters;
    }
}
