<?php

declare(strict_types=1);

namespace Preheat\Events;

use Preheat\Internal\ConsumerGroup;
use Preheat\Messaging\RedisDeadLetters;
use Preheat\Messaging\StreamSource;

/** A Redis Stream, read in a consumer group: the consumers of one group share its entries. */
final class RedisStream extends StreamSource
{
    /** What Debezium Server writes in place of a tombstone's null. */
    private const TOMBSTONE = 'default';

    /** @param float $takeoverAfter Entries that a consumer has held this long go to another. */
    public function __construct(
        #[\SensitiveParameter]
        string $dsn,
        string $stream,
        string $group = 'preheat',
        float $takeoverAfter = 10,
    ) {
        parent::__construct(
            ConsumerGroup::ofStream($dsn, $stream, $group, $takeoverAfter),
            RedisDeadLetters::ofEvents($dsn, 'stream:' . rawurlencode($group) . ":{$stream}"),
        );
    }

    /** The fields themselves if one is `type`; otherwise `message`, `value` or the only one. */
    protected function messageOf(array $fields): string
    {
        $entry = array_column(array_chunk($fields, 2), 1, 0);
        $message = isset($entry['type'])
            ? null
            : $entry['message'] ?? $entry['value'] ?? (count($entry) === 1 ? $fields[1] : null);
        if ($message !== null) {
            return $message === self::TOMBSTONE ? 'null' : $message;
        }
        if (isset($entry['ids'])) {
            $entry['ids'] = json_decode($entry['ids'], flags: JSON_BIGINT_AS_STRING) ?? $entry['ids'];
        }
        // Bytes that are not text make it a bad message, rather than one about some other key.
        return json_encode((object) $entry) ?: implode(' ', $fields);
    }
}
