<?php

declare(strict_types=1);

use Random\Engine\Mt19937;
use Random\Randomizer;

/** Seeded draws of ids from 1 up, where the nth most popular is drawn in proportion to 1/n. */
final class Zipf
{
    private readonly Randomizer $random;
    /** @var list<int> each id, as many times as its weight */
    private array $urn = [];

    public function __construct(int $count)
    {
        $this->random = new Randomizer(new Mt19937(1));
        // Shuffled, so that the popular ids were not stored side by side.
        foreach ($this->random->shuffleArray(range(1, $count)) as $index => $id) {
            array_push($this->urn, ...array_fill(0, (int) round((10 * $count) / ($index + 1)), $id));
        }
    }

    /** @return list<int> no id twice */
    public function draw(int $count): array
    {
        $ids = [];
        while (count($ids) < $count) {
            $ids[$this->urn[$this->random->getInt(0, count($this->urn) - 1)]] = true;
        }
        return array_keys($ids);
    }
}
