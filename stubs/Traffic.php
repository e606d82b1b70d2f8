<?php

declare(strict_types=1);

namespace Preheat;

/**
 * Counts the GET requests of access logs: combined, HAProxy, AWS, W3C, JSON lines or GoReplay, gzipped or not.
 *
 * A JSON line has `request`, or `method` with `request_uri`, `uri`, `url` or `path`, and `args` or `query`, or the
 * names that other servers use for these. A line may be inside a shipper's `log` or `message`, and has up to 1 MiB.
 */
final class Traffic
{
    /**
     * @param ?string $match A regex as for preg_match(). Only the targets that it matches count. With :// in it,
     *     it is also tried on the whole URL.
     * @param ?string $key A template such as 'product_$1' or 'p${1}0' that makes a target into a key.
     * @param int $maxKeys Past this many keys, or 128 bytes for each, the less frequent half is forgotten.
     */
    public function __construct(?string $match = null, ?string $key = null, int $maxKeys = 1_000_000) {}

    /**
     * Adds a log's requests. `damage` says why it could not be read to its end.
     * `firstUnmatched` quotes the first GET that $match left out.
     *
     * @param string $path '-' is standard input.
     * @param ?callable(int): mixed $progress Gets the bytes read so far. It may throw, to stop.
     * @return array{requests: int, counted: int, unreadable: int, firstUnreadable: ?string, damage: ?string,
     *     lines: int, firstUnmatched: ?string}
     * @throws \ValueError if it cannot be opened, or has lines of which none can be read
     */
    public function read(string $path, ?callable $progress = null): array {}

    /**
     * Highest first, and in byte order among equals.
     *
     * @return list<array{key: string, count: int}>
     */
    public function top(int $limit = 100, int $offset = 0): array {}

    /** The number of keys. */
    public function count(): int {}

    /** The most that a count can be too low by. Zero, and all are exact, until $maxKeys is reached. */
    public function undercount(): int {}
}
