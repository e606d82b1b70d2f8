<?php

declare(strict_types=1);

namespace Preheat\Messaging;

/**
 * Where a listener or a worker gets its messages. It connects when it is first used. In trouble a
 * method throws Preheat\ConnectionException, and the next call connects again.
 */
interface Inbox
{
    /**
     * Waits at most $wait seconds for the first.
     *
     * @return list<Delivery>
     */
    public function receive(int $limit, float $wait): array;

    /** Says that these are being worked on. False if one has gone to another consumer. */
    public function keep(Delivery ...$deliveries): bool;

    public function acknowledge(Delivery ...$deliveries): void;

    /** Disconnects, and lets others have these at once. It throws nothing. */
    public function close(Delivery ...$unfinished): void;

    public function deadLetters(): DeadLetters;
}
