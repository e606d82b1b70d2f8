<?php

declare(strict_types=1);

use Preheat\Cache;

require_once __DIR__ . '/graph-classes.php';

/** Checks that a value comes back from a cache as `unserialize(serialize($value))` gives it. */
final class GraphTrial
{
    private readonly string $text;

    public function __construct(
        private readonly string $key,
        private readonly mixed $value,
        private readonly bool $isUnusual = false,
    ) {
        $this->text = serialize($value);
    }

    /** @return iterable<self> every third has references, Serializable objects or exceptions */
    public static function seeded(int $first, int $last): iterable
    {
        foreach (range($first, $last) as $seed) {
            $isUnusual = ($seed % 3) === 0;
            yield new self("seed {$seed}", (new RandomGraphs($seed, $isUnusual))->graph(), $isUnusual);
        }
    }

    /** @return iterable<self> what chance would seldom build */
    public static function edges(): iterable
    {
        yield new self('an enum', Graph\Suit::Hearts);
        yield new self('enums', [Graph\Size::Large, $empty = new stdClass(), Graph\Size::Large, $empty]);
        yield new self('rows and an enum', [...array_map(Samples::row(...), range(1, 50)), Graph\Size::Small]);
        yield new self('defaults', [new Graph\Typed(), new Graph\Frozen(), new Graph\Descendant(), new Graph\Magic()]);
        yield new self('a thousand objects', array_map(
            static fn(int $n): Carrier => new Carrier(['group' => $n % 3], [$n]),
            range(1, 1000),
        ));
        yield new self('300 properties', (object) array_flip(preg_filter('/^/', 'p', range(1, 300))));
        yield new self('256 levels of arrays', Samples::nested(255, new stdClass()));
        foreach ([Graph\UnserializeOnly::class, Graph\Packed::class, stdClass::class] as $class) {
            $first = $last = new $class();
            for ($level = 2; $level <= 256; $level++) {
                $last = $last->a = new $class();
            }
            yield new self("256 levels of {$class}", $first);
        }
        $first = $last = new Graph\Plain();
        for ($level = 2; $level < 256; $level++) {
            $last = $last->a = new Graph\Plain();
        }
        $last->a = $first;
        yield new self('a long cycle', $first);
    }

    /** For a request, which builds the same trials each time. */
    public static function request(string $step, string $set, int ...$seeds): void
    {
        foreach (self::$set(...$seeds) as $trial) {
            $trial->$step(newCache());
        }
    }

    public function store(Cache $cache): void
    {
        check($cache->set($this->key, $this->value), "{$this->key} is stored");
    }

    /** Reads until the key is on the fast path, spoiling each result before the next read. */
    public function readOften(Cache $cache): void
    {
        $this->read($cache, 3);
        $this->warm($cache);
        $this->readKept($cache);
        $this->read($cache, 1);
        $this->warm($cache);
        $this->readTogether($cache);
    }

    /** One read, which must be on the fast path. */
    public function readKept(Cache $cache): void
    {
        $hits = $cache->stats()['worker_hits'];
        $this->read($cache, 1);
        // A full bucket of the index drops an image, as the random prefix decides. This read has then made it again.
        if ($cache->stats()['worker_hits'] === $hits && $cache->stats()['image_evictions'] > 0) {
            $this->read($cache, 1);
        }
        check($this->isUnusual || $cache->stats()['worker_hits'] > $hits, "{$this->key} was a worker hit");
    }

    public function read(Cache $cache, int $times): void
    {
        $expected = $this->observe(fn(): mixed => unserialize($this->text));
        for ($read = 1; $read <= $times; $read++) {
            $actual = $this->observe(fn(): mixed => $cache->get($this->key, 'a miss'));
            self::compare($expected, $actual, "read {$read} of {$this->key}");
        }
    }

    /** Holds two results at once. */
    public function readTogether(Cache $cache): void
    {
        [$first, $second] = [$cache->get($this->key), $cache->getMany([$this->key])[$this->key]];
        $shared = array_intersect_key((new Inspection($first))->objects, (new Inspection($second))->objects);
        same([], array_map(get_class(...), $shared), "the objects that two reads of {$this->key} share");
        self::spoil($first);
        $expected = new Inspection(unserialize($this->text));
        self::compare($expected->lines, (new Inspection($second))->lines, "the other read of {$this->key}");
    }

    /** An ArrayObject writes into its storage in place, so spoiling one makes the worker drop what it kept. */
    private function warm(Cache $cache): void
    {
        for ($read = 1; $read <= 3; $read++) {
            gc_collect_cycles();
            $cache->get($this->key);
        }
    }

    /** @return list<string> all that can be seen of a value from its building to its end */
    private function observe(Closure $build): array
    {
        gc_collect_cycles();
        $destructed = Graph\Destructing::$count;
        [$value, $hooks] = Inspection::withHooks($build);
        $lines = [...(new Inspection($value))->lines, ...$hooks, serialize($value)];
        array_push($lines, ...self::spoil($value));
        $value = null;
        // Destructors run in one pass, and what they held goes in the next.
        gc_collect_cycles();
        gc_collect_cycles();
        return [...$lines, 'destructors: ' . (Graph\Destructing::$count - $destructed)];
    }

    /** @return list<string> the errors from writing into every object and array: those of types and of readonly */
    private static function spoil(mixed &$value): array
    {
        $errors = [];
        foreach ((new Inspection($value))->objects as $object) {
            foreach (Inspection::properties($object) as $property) {
                $write = static function () use ($object, $property): void {
                    if (is_array($object->{$property->name} ?? null)) {
                        $object->{$property->name}['spoiled'] = true;
                        return;
                    }
                    $object->{$property->name} = 'spoiled';
                };
                try {
                    Closure::bind($write, null, $property->class)();
                } catch (Error $error) {
                    $errors[] = $error->getMessage();
                }
            }
            match (true) {
                $object instanceof stdClass => $object->spoiled = true,
                $object instanceof ArrayObject, $object instanceof ArrayIterator => $object['spoiled'] = true,
                $object instanceof SplDoublyLinkedList, $object instanceof SplFixedArray => $object[0] = 'spoiled',
                $object instanceof DateTime => $object->modify('+1 day'),
                default => null,
            };
        }
        if (is_array($value)) {
            foreach ($value as &$item) {
                $item = is_array($item) ? ['spoiled' => true] + $item : $item;
            }
        }
        return $errors;
    }

    private static function compare(array $expected, array $actual, string $what): void
    {
        if ($expected !== $actual) {
            $at = array_key_first(array_diff_assoc($expected, $actual)) ?? count($expected);
            same($expected[$at] ?? null, $actual[$at] ?? null, "line {$at} of {$what}");
        }
    }
}
