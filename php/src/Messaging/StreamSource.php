<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Preheat\ConnectionException;
use Preheat\Internal\ConsumerGroup;

/**
 * A consumer group on Redis Streams.
 *
 * @internal
 */
abstract class StreamSource implements MessageSource
{
    public function __construct(
        protected readonly ConsumerGroup $group,
        private readonly DeadLetters $deadLetters,
    ) {}

    /** @param list<string> $fields An entry's names and values in turn. */
    abstract protected function messageOf(array $fields): string;

    public function receive(int $limit, float $wait): array
    {
        $deliveries = [];
        foreach ($this->group->take($limit, $wait) as $receipt => $fields) {
            $deliveries[] = new Delivery($this->messageOf($fields), $receipt);
        }
        return $deliveries;
    }

    public function keep(Delivery ...$deliveries): bool
    {
        return count($this->group->keep(array_column($deliveries, 'receipt'))) === count($deliveries);
    }

    public function acknowledge(Delivery ...$deliveries): void
    {
        $this->group->acknowledge(array_column($deliveries, 'receipt'));
    }

    public function close(Delivery ...$unfinished): void
    {
        try {
            $unfinished === [] || $this->group->handBack(array_column($unfinished, 'receipt'), 0);
        } catch (ConnectionException) {
            // They are taken over in time.
            return;
        }
    }

    public function deadLetters(): DeadLetters
    {
        return $this->deadLetters;
    }
}

// Its name in release 0.1.0.
class_alias(StreamSource::class, 'Preheat\Messaging\GroupInbox');
