<?php

declare(strict_types=1);

/** S3-FIFO with promotion after one hit and exact ghosts, for entries of one size. */
final class S3Fifo
{
    /** @var array<int, int> by cached id */
    private array $hits = [];
    /** @var array<int, int> how many ghosts came before each */
    private array $ghosts = [];
    private int $departures = 0;

    private function __construct(
        private readonly int $room,
        private readonly SplQueue $small = new SplQueue(),
        private readonly SplQueue $main = new SplQueue(),
    ) {}

    /**
     * @param list<int> $ids
     * @return float a percentage
     */
    public static function hitRatio(array $ids, int $room): float
    {
        return (100 * count(array_filter($ids, (new self($room))->request(...)))) / count($ids);
    }

    private function request(int $id): bool
    {
        if (array_key_exists($id, $this->hits)) {
            $this->hits[$id] = min(3, $this->hits[$id] + 1);
            return true;
        }
        $isGhost = ($this->departures - ($this->ghosts[$id] ?? -INF)) <= (0.9 * $this->room);
        unset($this->ghosts[$id]);
        while (count($this->hits) >= $this->room) {
            $this->evictOrRequeueOldest();
        }
        $this->hits[$id] = 0;
        ($isGhost ? $this->main : $this->small)->enqueue($id);
        return false;
    }

    private function evictOrRequeueOldest(): void
    {
        $fromSmall = (count($this->small) * 10) >= $this->room;
        $id = ($fromSmall ? $this->small : $this->main)->dequeue();
        if ($this->hits[$id] > 0) {
            $this->hits[$id] = $fromSmall ? 0 : $this->hits[$id] - 1;
            $this->main->enqueue($id);
            return;
        }
        unset($this->hits[$id]);
        if ($fromSmall) {
            $this->ghosts[$id] = $this->departures++;
        }
    }
}
