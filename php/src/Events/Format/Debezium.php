<?php

declare(strict_types=1);

namespace Preheat\Events\Format;

use Generator;
use Preheat\Events\BadMessage;
use Preheat\Events\Change;
use Preheat\Events\Operation;

/**
 * The payload of a Debezium record.
 *
 * @internal
 */
final class Debezium
{
    private const SCHEMA_OPERATIONS = ['ALTER' => Operation::Alter, 'DROP' => Operation::Rewrite];

    /** A heartbeat, or the start or end of a transaction. */
    public static function isMarker(array $fields): bool
    {
        return array_keys($fields) === ['ts_ms'] || in_array($fields['status'] ?? null, ['BEGIN', 'END'], true);
    }

    /** @return list<Change> */
    public static function changes(array $fields): array
    {
        $source = Fields::row($fields['source']);
        $before = $fields['before'] ?? null;
        $after = $fields['after'] ?? null;
        return match ($fields['op']) {
            'c' => [Fields::change(Operation::Insert, $source, null, Fields::row($after))],
            'u' => [Fields::change(
                Operation::Update,
                $source,
                $before === null ? null : Fields::row($before),
                Fields::row($after),
            )],
            'd' => [Fields::change(Operation::Delete, $source, Fields::row($before))],
            't' => [Fields::change(Operation::Rewrite, $source)],
            'r', 'm' => [],
            default => throw new BadMessage('the Debezium message has an unknown "op"'),
        };
    }

    /** @return Generator<Change> */
    public static function schemaChanges(array $fields): Generator
    {
        $source = Fields::row($fields['source']);
        // A snapshot's statements only describe the tables.
        if (!in_array($source['snapshot'] ?? false, [false, 'false'], true)) {
            return;
        }
        foreach (Fields::list($fields, 'tableChanges') as $change) {
            $operation = self::SCHEMA_OPERATIONS[Fields::text(Fields::row($change), 'type')] ?? null;
            if ($operation !== null) {
                // The id is "database"."table". One statement may change several tables.
                $names = explode('.', Fields::text($change, 'id'));
                yield Fields::change($operation, ['table' => trim(end($names), '"')] + $source);
            }
        }
    }
}
