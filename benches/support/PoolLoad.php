<?php

declare(strict_types=1);

/** Requests of pages/pool.php to one pool. A round should be as long as the lives of all its workers. */
final class PoolLoad
{
    /** Enough for workers to read side by side. With more than the cores, a request's time would be mostly queueing. */
    private const IN_FLIGHT = 2;

    /** @var list<float> the nanoseconds of every request of the rounds */
    private array $times = [];
    /** @var list<float> the most private memory seen in each worker that spent most of its life in a round */
    private array $peaks = [];

    /** @param list<string> $requests the `ids` of each request of a round */
    public function __construct(
        private readonly Fpm $fpm,
        private readonly int $workers,
        private readonly array $requests,
        private readonly array $query = [],
    ) {}

    /** Runs a round and returns the mean nanoseconds of a request. A median would leave out what new workers pay. */
    public function __invoke(): float
    {
        // Untimed, so that the workers that are alive now do not count as starting, as well as their successors.
        iterator_count($this->send(array_slice($this->requests, -intdiv(count($this->requests), 20))));
        [$total, $served, $peaks] = [0, [], []];
        foreach ($this->send($this->requests) as [$spent, $pid, $memory]) {
            $total += $this->times[] = $spent;
            $served[(int) $pid] = ($served[(int) $pid] ?? 0) + 1;
            $peaks[(int) $pid] = max($peaks[(int) $pid] ?? 0, $memory);
        }
        $share = count($this->requests) / $this->workers;
        $longLived = array_filter($served, static fn(int $requests): bool => $requests > ($share / 2));
        check(count($longLived) >= (0.9 * $this->workers), 'the requests were spread over the workers');
        check(count($served) >= (1.25 * $this->workers), 'the workers were recycled');
        array_push($this->peaks, ...array_filter(array_intersect_key($peaks, $longLived)));
        return $total / count($this->requests);
    }

    public function medianTime(): float
    {
        return Bench::percentile($this->times);
    }

    /** Bytes, as the mean of the workers' peaks. */
    public function privateMemory(): float
    {
        return array_sum($this->peaks) / count($this->peaks);
    }

    /** @return Generator<list<float>> what each page printed */
    private function send(array $requests): Generator
    {
        $pending = [];
        foreach ($requests as $number => $ids) {
            // Workers take requests in turn, so a prime interval samples them all.
            $query = $this->query + ['ids' => $ids, 'memory' => ($number % 11) === 0 ? 1 : null];
            $pending[] = $this->fpm->send(dirname(__DIR__) . '/pages/pool.php', $query);
            if (count($pending) === self::IN_FLIGHT) {
                yield Bench::numbers(array_shift($pending)->body());
            }
        }
        foreach ($pending as $request) {
            yield Bench::numbers($request->body());
        }
    }
}
