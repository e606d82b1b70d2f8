<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Closure;
use PhpAmqpLib\Channel\AMQPChannel;
use PhpAmqpLib\Message\AMQPMessage;
use PhpAmqpLib\Wire\AMQPTable;

/**
 * A queue whose messages have their reason in a header. Each call has a connection of its own: they
 * are rare, and closing it puts back the letters that were only looked at.
 *
 * @internal
 */
final class RabbitDeadLetters implements DeadLetters
{
    use ListsDeadLetters;

    private const REASON = 'x-preheat-reason';
    /** The headers must fit in one frame. */
    private const LONGEST_REASON = 4000;

    private readonly Rabbit $rabbit;

    public function __construct(
        #[\SensitiveParameter]
        string $url,
        private readonly string $queue,
    ) {
        $this->rabbit = new Rabbit($url, heartbeat: 600);
    }

    public function add(string $message, string $reason): void
    {
        $headers = new AMQPTable([self::REASON => substr($reason, 0, self::LONGEST_REASON)]);
        $properties = ['timestamp' => time(), 'application_headers' => $headers];
        $this->onNewConnection(fn(): mixed => $this->rabbit->publish($this->queue, [$message], $properties));
    }

    public function count(): int
    {
        return $this->onNewConnection(static fn(AMQPChannel $_, int $count): int => $count);
    }

    public function sift(callable $take, int $limit = PHP_INT_MAX): int
    {
        return $this->onNewConnection(function (AMQPChannel $channel, int $count) use ($take, $limit): int {
            $removed = 0;
            for ($left = min($limit, $count); $left > 0 && ($message = $channel->basic_get($this->queue)); $left--) {
                if ($take(self::letter($message))) {
                    $message->ack();
                    $removed++;
                }
            }
            return $removed;
        });
    }

    /** @param Closure(AMQPChannel, int): mixed $work Also gets the number of letters. */
    private function onNewConnection(Closure $work): mixed
    {
        $declareFirst = fn(AMQPChannel $channel): mixed => $work($channel, Rabbit::declare($channel, $this->queue));
        try {
            return $this->rabbit->run($declareFirst);
        } finally {
            $this->rabbit->close();
        }
    }

    private static function letter(AMQPMessage $message): DeadLetter
    {
        $properties = $message->get_properties();
        /** @var ?AMQPTable $headers */
        $headers = $properties['application_headers'] ?? null;
        $reason = $headers?->getNativeData()[self::REASON] ?? '';
        return new DeadLetter($message->getBody(), $reason, (float) ($properties['timestamp'] ?? 0));
    }
}
