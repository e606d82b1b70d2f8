<?php

declare(strict_types=1);

namespace Preheat\Queue;

use Preheat\Messaging\Delivery;
use Preheat\Messaging\MessageSource;

/**
 * Carries a queue's messages. It knows nothing of jobs or attempts.
 *
 * @internal
 */
interface Broker extends MessageSource
{
    /** @param list<string> $messages */
    public function publish(array $messages, Priority $priority): void;

    /** Has it delivered again after $delay seconds. */
    public function postpone(Delivery $delivery, float $delay): void;

    /** The batches that wait. RabbitMQ leaves out those that workers hold. */
    public function depth(): int;
}
