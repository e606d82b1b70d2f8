<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Generator;
use IteratorAggregate;
use Preheat\KeyReader;
use Preheat\Stop;

/**
 * The keys in a file, read as they are needed.
 *
 * @implements IteratorAggregate<int, string>
 */
final class KeyList implements IteratorAggregate
{
    private ?KeyReader $reader = null;

    /**
     * The arguments are those of KeyReader. $stop ends the wait for an idle pipe.
     *
     * @param 'text'|'csv'|'jsonl'|null $format
     */
    public function __construct(
        public readonly string $path,
        private readonly ?string $format = null,
        private readonly string|int|null $column = null,
        private readonly ?int $skip = null,
        private readonly ?string $match = null,
        private readonly ?string $key = null,
        private readonly ?Stop $stop = null,
    ) {}

    public function getIterator(): Generator
    {
        $reader = new KeyReader($this->path, $this->format, $this->column, $this->skip, $this->match, $this->key);
        $this->reader = $reader;
        while (($keys = $reader->next()) !== null) {
            $this->stop?->throwIfRequested();
            foreach ($keys as $key) {
                yield $key;
            }
        }
    }

    /** The lines that gave no key, in the latest pass over the file. */
    public function unreadable(): int
    {
        return $this->reader?->unreadable() ?? 0;
    }

    public function warning(): ?string
    {
        return $this->unreadable() === 0
            ? null
            : "{$this->path}: unreadable lines: {$this->unreadable()}; first at {$this->reader?->firstUnreadable()}";
    }
}
