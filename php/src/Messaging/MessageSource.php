<?php

declare(strict_types=1);

namespace Preheat\Messaging;

/**
 * Where an event consumer or a queue worker gets its messages. It connects when it is first used. In an outage a
 * method throws Preheat\ConnectionException, and the next call connects again.
 */
interface MessageSource
{
    /**
     * Waits at most $wait seconds for the first.
     *
     * @return list<Delivery>
     */
    public function receive(int $limit, float $wait): array;

    /** Says that these are still being worked on, which puts off a takeover. False if one has gone to another consumer. */
    public function keep(Delivery ...$deliveries): bool;

    public function acknowledge(Delivery ...$deliveries): void;

    /** Disconnects, and hands these back for other consumers to take at once. It throws nothing. */
    public function close(Delivery ...$unfinished): void;

    public function deadLetters(): DeadLetters;
}

// Its name in release 0.1.0.
class_alias(MessageSource::class, 'Preheat\Messaging\Inbox');
