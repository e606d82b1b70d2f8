<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Preheat\Internal\DeadLetterStream;

/** @internal Dead letters in a Redis Stream. */
final class RedisDeadLetters implements DeadLetters
{
    use ListsDeadLetters;

    private const PAGE = 50;
    /** A feed in the wrong format must not fill Redis. */
    private const MOST_EVENTS = 10_000;

    public function __construct(
        private readonly DeadLetterStream $stream,
    ) {}

    public static function ofEvents(#[\SensitiveParameter] string $dsn, string $name): self
    {
        return new self(new DeadLetterStream($dsn, $name, self::MOST_EVENTS));
    }

    public function add(string $message, string $reason): void
    {
        $this->stream->add($message, $reason);
    }

    public function count(): int
    {
        return $this->stream->count();
    }

    public function sift(callable $take, int $limit = PHP_INT_MAX): int
    {
        [$left, $id, $removed] = [min($limit, $this->count()), null, 0];
        while ($left > 0 && ($page = $this->stream->read($id, min($left, self::PAGE))) !== []) {
            $left -= count($page);
            foreach ($page as $id => $letter) {
                if ($take(new DeadLetter(...$letter))) {
                    $this->stream->remove($id);
                    $removed++;
                }
            }
        }
        return $removed;
    }
}
