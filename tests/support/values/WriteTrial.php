<?php

declare(strict_types=1);

/** Hands a cached array to code that writes, and checks that no other reader can tell. */
final class WriteTrial
{
    /** When a second holder reads the key, relative to the writer. The earlier of the two is on the fast path. */
    public const SECOND_HOLDER = ['never', 'before', 'after'];

    /** Text, so that the expectation shares no array with what is written into. */
    private readonly string $stored;

    public function __construct(
        private readonly Placement $placement,
        array $array,
    ) {
        $this->stored = serialize($placement->wrap($array));
    }

    public function store(): void
    {
        check(newCache()->set($this->placement->value, unserialize($this->stored)), 'the value is stored');
    }

    /** @param Closure(Closure(): array): mixed $write must make of a cached array what it makes of a new one */
    public function write(string $name, Closure $write, string $secondHolder = 'never'): void
    {
        [$cache, $key] = [newCache(), $this->placement->value];
        $what = "'{$name}' (array: {$key}; second holder: {$secondHolder})";
        $expected = serialize($write(fn(): array => $this->placement->unwrap(unserialize($this->stored))));

        gc_collect_cycles();
        $held = $secondHolder === 'before' ? Samples::workerCopy($cache, $key) : null;
        $reads = 0;
        $made = $write(function () use ($cache, $key, $secondHolder, &$held, &$reads): array {
            $value = $reads++ === 0 && $held === null ? Samples::workerCopy($cache, $key) : $cache->get($key);
            $held ??= $secondHolder === 'after' ? $cache->get($key) : null;
            return $this->placement->unwrap($value);
        });

        same($this->stored, serialize($cache->get($key)), "a read beside the result of {$what}");
        same($expected, serialize($made), "the result of {$what}");
        if ($secondHolder !== 'never') {
            same($this->stored, serialize($held), "the second holder's value after {$what}");
        }
        $made = $held = null;
        $this->verify($what);
    }

    /** The same for one of Writers::all(), whose closures cannot travel to another process. */
    public function writeWith(string $name, string $secondHolder): void
    {
        $this->write($name, Writers::all()[$name], $secondHolder);
    }

    /** Every one of InPlaceWriters::all(), with each kind of second holder. */
    public function writeInPlace(): void
    {
        foreach (InPlaceWriters::all() as $name => $write) {
            foreach (self::SECOND_HOLDER as $secondHolder) {
                $this->write($name, $write, $secondHolder);
            }
        }
    }

    /** Checks the next read, and that the key is on the fast path again. */
    public function verify(string $after): void
    {
        [$cache, $key] = [newCache(), $this->placement->value];
        gc_collect_cycles();
        same($this->stored, serialize($cache->get($key)), "the first read after {$after}");
        same($this->stored, serialize(Samples::workerCopy($cache, $key)), "a worker hit after {$after}");
    }

    /**
     * Every writer once, in an order, at placements and with second holders that the seed picks.
     *
     * @return list<array{self, string, string}> a trial, the name of one of Writers::all(), and the second holder
     */
    public static function schedule(int $seed): array
    {
        $values = new RandomValues($seed, forJson: true);
        $row = Samples::row($seed) + ['extra' => [$values->array(2)]];
        $trials = array_map(static fn(Placement $placement): self => new self($placement, $row), Placement::cases());
        return array_map(static fn(string $name): array => [
            $values->pick($trials),
            $name,
            $values->pick(self::SECOND_HOLDER),
        ], $values->random->shuffleArray(array_keys(Writers::all())));
    }
}
