<?php

declare(strict_types=1);

namespace Preheat\Events\Format;

use Generator;
use Preheat\Events\Change;
use Preheat\Events\Operation;

/**
 * canal's flat message: a statement, or many rows of one table.
 *
 * @internal
 */
final class Canal
{
    /** @return Generator<Change> */
    public static function changes(array $fields): Generator
    {
        $type = strtolower(Fields::text($fields, 'type'));
        $operation = Fields::ROW_OPERATIONS[$type] ?? null;
        if ($operation === null || !isset($fields['data'])) {
            $onTable = match ($type) {
                'insert', 'update', 'delete', 'truncate', 'erase', 'rename' => Operation::Rewrite,
                'alter' => Operation::Alter,
                default => null,
            };
            yield from $onTable === null ? [] : [Fields::change($onTable, $fields)];
            return;
        }
        $earlier = Fields::list($fields, 'old');
        foreach (Fields::list($fields, 'data') as $index => $row) {
            yield Fields::rowChange($operation, $fields, $row, $earlier[$index] ?? []);
        }
    }
}
