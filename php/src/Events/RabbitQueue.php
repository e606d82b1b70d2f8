<?php

declare(strict_types=1);

namespace Preheat\Events;

use PhpAmqpLib\Channel\AMQPChannel;
use PhpAmqpLib\Exception\AMQPProtocolChannelException;
use Preheat\Messaging\Rabbit;
use Preheat\Messaging\RabbitSource;
use ValueError;

/** A RabbitMQ queue. One that exists is used as it is, and a missing one is declared durable. */
final class RabbitQueue extends RabbitSource
{
    private const NOT_FOUND = 404;

    /**
     * @param ?string $exchange An existing exchange to bind the queue to.
     * @param list<string> $routingKeys
     * @param float $takeoverAfter Messages of a consumer that is stuck this long go to another.
     */
    public function __construct(
        #[\SensitiveParameter]
        string $url,
        string $queue,
        private readonly ?string $exchange = null,
        private readonly array $routingKeys = ['#'],
        float $takeoverAfter = 60,
    ) {
        if (!($takeoverAfter > 0)) {
            throw new ValueError('takeoverAfter must be above 0');
        }
        parent::__construct($url, $queue, Listener::BURST, $takeoverAfter);
    }

    protected function declare(AMQPChannel $channel): int
    {
        // Asking for a queue that is missing closes the channel.
        $probe = Rabbit::connectionOf($channel)->channel();
        try {
            $waiting = $probe->queue_declare($this->queue, passive: true)[1];
            $probe->close();
        } catch (AMQPProtocolChannelException $error) {
            $waiting = $error->getCode() === self::NOT_FOUND ? Rabbit::declare($channel, $this->queue) : throw $error;
        }
        foreach ($this->exchange === null ? [] : $this->routingKeys as $routingKey) {
            $channel->queue_bind($this->queue, (string) $this->exchange, $routingKey);
        }
        return $waiting;
    }
}
