<?php

declare(strict_types=1);

namespace Preheat\Warming;

use Closure;
use Generator;
use HashContext;

/**
 * A place in a source's keys. It has a digest of the keys before it, as a source need not give the same ones twice.
 *
 * @internal
 */
final class Bookmark
{
    public int $resumedAt = 0;
    private int $position = 0;
    private HashContext $digest;

    public function __construct()
    {
        $this->digest = hash_init('xxh128');
    }

    /** The place after the latest chunk. */
    public function __toString(): string
    {
        return $this->position . ':' . hash_final(hash_copy($this->digest));
    }

    /**
     * The keys after the place $saved, or all of them if those before it have changed.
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
