<?php

declare(strict_types=1);

namespace Preheat\Internal;

/**
 * Redis Pub/Sub channels. Use Events\RedisPubSub.
 *
 * @internal
 */
final class Subscription
{
    /** @param list<string> $channels */
    public function __construct(#[\SensitiveParameter] string $dsn, array $channels) {}

    /**
     * Subscribes if it has to, and waits at most $wait for a message.
     *
     * @return list<string>
     * @throws \Preheat\ConnectionException once for each lost connection, and while none can be made
     */
    public function receive(int $limit, float $wait): array {}

    /** Drops its connections. */
    public function close(): void {}
}
