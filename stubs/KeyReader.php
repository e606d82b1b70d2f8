<?php

declare(strict_types=1);

namespace Preheat;

/**
 * Reads a list of keys: text, CSV or JSON Lines, gzipped or not. Warming\KeyList makes it an iterable.
 *
 * Commas, semicolons, tabs or bars separate columns. Spaces, Markdown and an id saved as 7.0 change nothing, but the
 * format 'text' keeps each line as it is. Columns with no known header, a title above bare keys, and UTF-16 are refused.
 */
final class KeyReader
{
    /**
     * @param string $path '-' is standard input.
     * @param 'text'|'csv'|'jsonl'|null $format By default the first 20 lines decide.
     * @param string|int|null $column A header or a field's name, by default "key"; or a number from 1.
     *     A numbered column has no header unless one is "key".
     * @param ?int $skip Lines to leave out at the top.
     * @param ?string $match A regex as for preg_match(). Only what it matches is kept.
     * @param ?string $key A template such as 'product_$1'. Without $match, $1 is the whole item.
     * @throws \ValueError if it cannot be opened
     */
    public function __construct(
        string $path,
        ?string $format = null,
        string|int|null $column = null,
        ?int $skip = null,
        ?string $match = null,
        ?string $key = null,
    ) {}

    /**
     * The keys in the next part of the file, which may have none. Null at the end.
     *
     * @return ?list<string>
     * @throws \ValueError if the file is ambiguous or cut short, or none of its lines can be read
     */
    public function next(): ?array {}

    /** Of the file as it is stored. */
    public function bytesRead(): int {}

    /** So far, blank ones included. */
    public function linesRead(): int {}

    /** The lines so far that gave no key. */
    public function unreadable(): int {}

    /** Where the first of those is, what is wrong with it, and how it starts. */
    public function firstUnreadable(): ?string {}
}
