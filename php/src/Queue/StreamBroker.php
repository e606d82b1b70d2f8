<?php

declare(strict_types=1);

namespace Preheat\Queue;

use Preheat\Internal\ConsumerGroup;
use Preheat\Internal\DeadLetterStream;
use Preheat\Messaging\Delivery;
use Preheat\Messaging\RedisDeadLetters;
use Preheat\Messaging\StreamSource;

/** @internal A Redis Stream for each priority. */
final class StreamBroker extends StreamSource implements Broker
{
    public function __construct(#[\SensitiveParameter] string $dsn, string $name, float $takeoverAfter)
    {
        parent::__construct(
            ConsumerGroup::ofQueue($dsn, $name, $takeoverAfter),
            new RedisDeadLetters(new DeadLetterStream($dsn, "queue:{$name}")),
        );
    }

    public function publish(array $messages, Priority $priority): void
    {
        $this->group->add((int) array_search($priority, Priority::cases(), true), $messages);
    }

    public function postpone(Delivery $delivery, float $delay): void
    {
        $this->group->handBack([$delivery->receipt], $delay);
    }

    public function depth(): int
    {
        return $this->group->length();
    }

    protected function messageOf(array $fields): string
    {
        return $fields[1];
    }
}
