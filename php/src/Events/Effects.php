<?php

declare(strict_types=1);

namespace Preheat\Events;

/** What a message asks for. Each name is there once. */
final class Effects
{
    private const LONGEST_NAME = 4096;

    /** Why the message cannot be applied in full. */
    public ?string $problem = null;
    public bool $isMatched = false;
    /** @var array<string, array<string|int, string>> */
    private array $names = ['void' => [], 'reload' => [], 'tags' => []];

    /** @internal */
    public function add(string $action, string|int|null $name): void
    {
        $length = strlen((string) $name);
        if ($name === '' || $length > self::LONGEST_NAME) {
            $this->problem ??= 'a key or tag must be 1 to ' . self::LONGEST_NAME . ' bytes long, not ' . $length;
            return;
        }
        if ($name !== null) {
            $this->names[$action][$name] = (string) $name;
        }
    }

    /** @param list<self> $all */
    public static function sum(array $all): self
    {
        $sum = new self();
        foreach (array_keys($sum->names) as $action) {
            $ofEach = array_map(static fn(self $one): array => $one->names[$action], $all);
            $sum->names[$action] = array_replace([], ...$ofEach);
        }
        return $sum;
    }

    /** @return list<string> the keys that are deleted and not loaded again */
    public function void(): array
    {
        return array_values(array_diff_key($this->names['void'], $this->names['reload']));
    }

    /** @return list<string> */
    public function reload(): array
    {
        return array_values($this->names['reload']);
    }

    /** @return list<string> */
    public function tags(): array
    {
        return array_values($this->names['tags']);
    }
}
