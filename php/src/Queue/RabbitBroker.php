<?php

declare(strict_types=1);

namespace Preheat\Queue;

use PhpAmqpLib\Channel\AMQPChannel;
use Preheat\Messaging\Delivery;
use Preheat\Messaging\Rabbit;
use Preheat\Messaging\RabbitSource;

/**
 * A priority queue, and a second in which postponed batches wait until they expire back into it.
 *
 * @internal
 */
final class RabbitBroker extends RabbitSource implements Broker
{
    public function publish(array $messages, Priority $priority): void
    {
        $level = array_search($priority, array_reverse(Priority::cases()), true);
        // A process that only enqueues sends no heartbeats, so RabbitMQ may have dropped the connection meanwhile.
        $this->rabbit->closeIfSilent();
        $this->rabbit->publish($this->queue, $messages, ['priority' => $level]);
    }

    public function postpone(Delivery $delivery, float $delay): void
    {
        if ($this->keep($delivery)) {
            $millis = (string) (int) ($delay * 1000);
            $properties = ['priority' => $delivery->receipt['priority'], 'expiration' => $millis];
            $this->rabbit->publish("{$this->queue}.later", [$delivery->message], $properties);
            $this->acknowledge($delivery);
        }
    }

    public function depth(): int
    {
        return $this->rabbit->run($this->declare(...));
    }

    protected function declare(AMQPChannel $channel): int
    {
        $onExpiry = ['x-dead-letter-exchange' => '', 'x-dead-letter-routing-key' => $this->queue];
        $postponed = Rabbit::declare($channel, "{$this->queue}.later", $onExpiry);
        return $postponed + Rabbit::declare($channel, $this->queue, ['x-max-priority' => count(Priority::cases()) - 1]);
    }
}
