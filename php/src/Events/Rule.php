<?php

declare(strict_types=1);

namespace Preheat\Events;

use Closure;
use Throwable;
use ValueError;

/**
 * Which keys and tags a table or an event concerns.
 *
 * Each is a template such as 'product_{id}', or a function (array $row, Change $change) that returns a
 * name, several, or null. For an update it is applied to the row as it was and as it is.
 *
 * A template spells a value as the database does, such as 10.50 or 2026-03-01 10:00:00, in UTC if it has a zone. {{ and }}
 * are braces, and a null column gives no name. A function gets the values as the feed writes them, and counts as using
 * every column. Debezium gives a BIGINT UNSIGNED above 2^63 only in its `precise` mode.
 */
final class Rule
{
    /** @var array<string, list<Template|Closure>> by what is done with the names */
    private readonly array $targets;

    /**
     * @param array<string, list<string|Closure>> $targets
     * @param ?list<string> $wholeTable
     * @param list<string>|true $immutable
     */
    private function __construct(
        public readonly string $name,
        public readonly bool $isTable,
        array $targets,
        private readonly ?array $wholeTable = null,
        private readonly array|true $immutable = true,
    ) {
        if (array_filter([...$targets, $wholeTable]) === []) {
            throw new ValueError("the rule for \"{$name}\" names no key and no tag");
        }
        $compile = static fn(string|Closure $target): Template|Closure => is_string($target)
            ? new Template($target)
            : $target;
        $this->targets = array_map(static fn(array $list): array => array_map($compile, $list), $targets);
    }

    /**
     * @param string $table 'product', or with its database or schema 'shop.product'.
     * @param list<string|Closure> $void Keys to delete.
     * @param list<string|Closure> $reload Keys to delete and then load. A new one also joins the cache's Bloom filter.
     * @param list<string|Closure> $tags Tags to invalidate.
     * @param ?list<string> $wholeTable Tags to invalidate when the table is truncated, dropped, renamed, altered or
     *     written to by a MySQL statement, also through its partitions or its database.
     * @param list<string>|true $immutable Columns that no update changes, such as the primary key, so that no old row
     *     is needed for them. True says so of all that the rule uses.
     */
    public static function table(
        string $table,
        array $void = [],
        array $reload = [],
        array $tags = [],
        ?array $wholeTable = null,
        array|true $immutable = ['id'],
    ): self {
        return new self($table, true, ['void' => $void, 'reload' => $reload, 'tags' => $tags], $wholeTable, $immutable);
    }

    /**
     * For simple messages of this type. The row is the message, once for each of its ids.
     *
     * @param list<string|Closure> $void
     * @param list<string|Closure> $reload
     * @param list<string|Closure> $tags
     */
    public static function event(string $type, array $void = [], array $reload = [], array $tags = []): self
    {
        return new self($type, false, ['void' => $void, 'reload' => $reload, 'tags' => $tags]);
    }

    /** @internal */
    public function reloads(): bool
    {
        return $this->targets['reload'] !== [];
    }

    /**
     * Statements spell names in any case, which some servers ignore.
     *
     * @internal
     */
    public function concernsTableOf(Change $change): bool
    {
        $fits = static fn(string $given, string $own): bool => $given === Change::ANY || strcasecmp($given, $own) === 0;
        [$scope, $table] = str_contains($this->name, '.') ? explode('.', $this->name, 2) : [null, $this->name];
        $isInScope = $scope === null || array_filter($change->scopes, static fn(string $given): bool => $fits(
            $given,
            $scope,
        )) !== [];
        return $this->isTable && ($change->name === $this->name || $isInScope && $fits($change->name, $table));
    }

    /**
     * A name that cannot be made is noted as a problem, and does not hold up the others.
     *
     * @internal
     */
    public function apply(Change $change, Effects $effects): void
    {
        $row = $change->after ?? $change->before;
        if ($row === null) {
            $this->applyToTable($change, $effects);
            return;
        }
        // PostgreSQL may give only the key's columns of the row as it was.
        $hasEarlier = $change->operation === Operation::Update && $change->before !== null;
        $earlier = $hasEarlier ? $change->before + $row : null;
        foreach ($this->targets as $action => $targets) {
            foreach ($targets as $target) {
                $this->addNames($target, $row, $change->after === null, $change, $action, $effects);
                $earlier === null || $this->addNames($target, $earlier, true, $change, $action, $effects);
            }
        }
        $lacking = $this->lackingOldColumn($change);
        if ($lacking !== null) {
            $effects->problem ??=
                "the rule for \"{$this->name}\" needs the old value of \"{$lacking}\", which the message lacks; "
                . 'have the feed send the old row (REPLICA IDENTITY FULL on PostgreSQL), or declare the column immutable';
        }
    }

    /** A closure is taken to use every column. */
    private function lackingOldColumn(Change $change): ?string
    {
        if (!is_array($this->immutable) || $change->operation === Operation::Insert) {
            return null;
        }
        $before = array_diff_key($change->before ?? [], array_flip($this->immutable));
        // One real value shows that the whole old row was logged.
        $known = array_diff_key($before, array_flip($change->doubtful)) === [] ? [] : $before;
        $all = array_keys(($change->after ?? []) + $before);
        foreach (array_merge(...array_values($this->targets)) as $target) {
            $used = $target instanceof Template ? $target->columns() : $all;
            foreach (array_diff($used, $this->immutable) as $column) {
                if (!array_key_exists($column, $known)) {
                    return (string) $column;
                }
            }
        }
        return null;
    }

    private function applyToTable(Change $change, Effects $effects): void
    {
        $isComplete = true;
        foreach ($this->targets as $action => $targets) {
            foreach ($targets as $target) {
                $isConstant = $target instanceof Template && $target->isConstant();
                $isConstant ? $effects->add($action, $target->fill([])) : ($isComplete = false);
            }
        }
        foreach ($this->wholeTable ?? [] as $tag) {
            $effects->add('tags', $tag);
        }
        if (!$isComplete && $this->wholeTable === null && $change->operation === Operation::Rewrite) {
            $effects->problem ??= "any row of \"{$this->name}\" may have changed, and its rule has no wholeTable tags";
        }
    }

    private function addNames(
        Template|Closure $target,
        array $row,
        bool $isOld,
        Change $change,
        string $action,
        Effects $effects,
    ): void {
        try {
            $names = $target instanceof Template ? $target->fill($row, $change->spell, $isOld) : $target($row, $change);
            foreach (is_iterable($names) ? $names : [$names] as $name) {
                $effects->add($action, $name);
            }
        } catch (Throwable $error) {
            $cause = ($error instanceof BadMessage ? '' : $error::class . ': ') . $error->getMessage();
            $effects->problem ??= "the rule for \"{$this->name}\": {$cause}";
        }
    }
}
