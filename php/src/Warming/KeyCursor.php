<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Closure;
use Generator;
use HashContext;

/**
 * A position in a source's keys, from which a run can resume. It includes a digest of the keys before it, since a
 * source may give other keys the next time.
 *
 * @internal
 */
final class KeyCursor
{
    public int $resumedAt = 0;
    private int $position = 0;
    private HashContext $digest;

    public function __construct()
    {
        $this->digest = hash_init('xxh128');
    }

    /** The position after the latest chunk. */
    public function __toString(): string
    {
        return $this->position . ':' . hash_final(hash_copy($this->digest));
    }

    /**
     * The keys after the position $saved, or all of them if those before it have changed.
     *
     * @param Closure(): iterable<string|int> $source
     * @return Generator<int, list<string|int>>
     */
    public function chunks(Closure $source, string $saved, int $size): Generator
    {
        $done = (int) $saved;
        $chunk = [];
        foreach ($source() as $key) {
            $this->position++;
            hash_update($this->digest, serialize($key));
            if ($this->position === $done) {
                if ((string) $this !== $saved) {
                    break;
                }
                $this->resumedAt = $done;
            }
            if ($this->position > $done && array_push($chunk, $key) === $size) {
                yield $chunk;
                $chunk = [];
            }
        }
        if ($this->resumedAt !== $done) {
            [$this->position, $this->digest] = [0, hash_init('xxh128')];
            yield from $this->chunks($source, '', $size);
        }
        if ($chunk !== []) {
            yield $chunk;
        }
    }
}

// Its name in release 0.1.0.
class_alias(KeyCursor::class, 'Preheat\Warming\Bookmark');
