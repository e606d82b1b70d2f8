<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use PhpAmqpLib\Channel\AMQPChannel;
use PhpAmqpLib\Exception\AMQPTimeoutException;
use PhpAmqpLib\Message\AMQPMessage;

/**
 * A consumer of one RabbitMQ queue.
 *
 * Heartbeats are sent only from its methods. So RabbitMQ drops a consumer that is stuck elsewhere
 * for twice the heartbeat, as it does a dead one, and gives its messages to the others.
 *
 * @internal
 */
abstract class RabbitSource implements MessageSource
{
    protected readonly Rabbit $rabbit;
    private readonly DeadLetters $deadLetters;
    /** @var list<Delivery> */
    private array $arrived = [];
    /** Counts connections. A delivery's tag means nothing on a later one. */
    private int $generation = 0;
    private bool $isConsuming = false;

    public function __construct(
        #[\SensitiveParameter]
        string $url,
        protected readonly string $queue,
        private readonly int $prefetch,
        float $takeoverAfter,
    ) {
        $this->rabbit = new Rabbit($url, $takeoverAfter / 2, function (AMQPChannel $channel): void {
            [$this->arrived, $this->isConsuming] = [[], false];
            $this->generation++;
            $this->declare($channel);
        });
        $this->deadLetters = new RabbitDeadLetters($url, Rabbit::checkName($queue) . '.dead');
    }

    /** Makes the queue if it is missing, and returns how many messages wait. */
    abstract protected function declare(AMQPChannel $channel): int;

    public function receive(int $limit, float $wait): array
    {
        /** @var list<Delivery> */
        return $this->rabbit->run(function (AMQPChannel $channel) use ($limit, $wait): array {
            if (!$this->isConsuming) {
                $channel->basic_qos(0, $this->prefetch, false);
                $channel->basic_consume($this->queue, callback: function (AMQPMessage $message): void {
                    $this->arrived[] = new Delivery($message->getBody(), [
                        'generation' => $this->generation,
                        'tag' => $message->getDeliveryTag(),
                        'priority' => $message->get_properties()['priority'] ?? 0,
                    ]);
                });
                $this->isConsuming = true;
            }
            $this->read($channel, $this->arrived === [] ? $wait : 0);
            return array_splice($this->arrived, 0, $limit);
        });
    }

    public function keep(Delivery ...$deliveries): bool
    {
        return $this->rabbit->run(function (AMQPChannel $channel) use ($deliveries): bool {
            $this->read($channel, 0);
            return count($this->tags($deliveries)) === count($deliveries);
        });
    }

    public function acknowledge(Delivery ...$deliveries): void
    {
        $this->rabbit->run(fn(AMQPChannel $channel): array => array_map(
            $channel->basic_ack(...),
            $this->tags($deliveries),
        ));
    }

    public function close(Delivery ...$unfinished): void
    {
        $this->rabbit->close();
    }

    public function deadLetters(): DeadLetters
    {
        return $this->deadLetters;
    }

    /** Waits for one frame, and then takes what else has come. */
    private function read(AMQPChannel $channel, float $wait): void
    {
        Rabbit::connectionOf($channel)->checkHeartBeat();
        try {
            // To php-amqplib a wait that rounds to zero has no end.
            $wait < 0.001 || $channel->wait(timeout: $wait);
        } catch (AMQPTimeoutException) {
            return;
        }
        do {
            $before = count($this->arrived);
            $channel->wait(non_blocking: true);
        } while (count($this->arrived) > $before);
    }

    /** @return list<int> of those that this connection delivered */
    private function tags(array $deliveries): array
    {
        $isCurrent = fn(array $receipt): bool => $receipt['generation'] === $this->generation;
        /** @var list<int> */
        return array_column(array_filter(array_column($deliveries, 'receipt'), $isCurrent), 'tag');
    }
}

// Its name in release 0.1.0.
class_alias(RabbitSource::class, 'Preheat\Messaging\RabbitInbox');
