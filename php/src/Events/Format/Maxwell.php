<?php

declare(strict_types=1);

namespace Preheat\Events\Format;

use Preheat\Events\Change;
use Preheat\Events\Operation;

/**
 * Maxwell's message: one row, or a change of the schema.
 *
 * @internal
 */
final class Maxwell
{
    /** A simple message has a type too. */
    public static function matches(array $fields): bool
    {
        return (
            isset($fields['database'], $fields['type'])
            && is_string($fields['type'])
            && preg_match('/^(?:insert|update|delete|(?:bootstrap|table|database)-\w+)$/D', $fields['type']) === 1
        );
    }

    /** @return list<Change> */
    public static function changes(array $fields): array
    {
        $operation = Fields::ROW_OPERATIONS[$fields['type']] ?? null;
        if ($operation !== null) {
            return [Fields::rowChange($operation, $fields, $fields['data'] ?? null, $fields['old'] ?? [])];
        }
        return match ($fields['type']) {
            'table-alter' => [Fields::change(Operation::Alter, $fields)],
            'table-drop' => [Fields::change(Operation::Rewrite, $fields)],
            default => [],
        };
    }
}
