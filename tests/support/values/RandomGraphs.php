<?php

declare(strict_types=1);

require_once __DIR__ . '/graph-classes.php';

/** A seeded graph of objects, with shared identity and cycles. */
final class RandomGraphs
{
    private const CLASSES = [
        Graph\Plain::class,
        Graph\Middle::class,
        Graph\Descendant::class,
        Graph\Frozen::class,
        Graph\Typed::class,
        Graph\Dynamic::class,
        Graph\Magic::class,
        Graph\Destructing::class,
        Graph\Waking::class,
        Graph\Sleeping::class,
        Graph\Packed::class,
        Graph\SerializeOnly::class,
        Graph\UnserializeOnly::class,
        stdClass::class,
    ];
    private const NAMES = ['b', 'name', '0', '7', '-1', '007', '1.5', '', ' ', "a\0b", 'é', '9223372036854775808'];
    /** Equal to the classes' defaults, or equal only under `==`. */
    private const NEAR_DEFAULTS = [null, false, '', 0, 0.0, -0.0, 1, 1.0, '1', 2, [], ['a default'], INF, -INF, NAN];

    private readonly RandomValues $values;
    /** @var list<object> */
    private array $objects = [];
    /** @var list<mixed> finished values, to which references may point */
    private array $cells = [];
    private int $room = 25;

    /** @param bool $isUnusual with what a cache may leave to unserialize(): references, Serializable and exceptions */
    public function __construct(
        int $seed,
        private readonly bool $isUnusual = false,
    ) {
        $this->values = new RandomValues($seed);
    }

    public function graph(): mixed
    {
        return match ($this->roll(8)) {
            0, 1, 2 => $this->object(4),
            3 => $this->siblings(2),
            default => [...$this->array(4), 'last' => $this->object(2)],
        };
    }

    private function value(int $depth): mixed
    {
        return match ($this->roll($depth > 0 && $this->room > 0 ? 12 : 5)) {
            0 => $this->values->value(1),
            1, 2 => $this->values->pick(self::NEAR_DEFAULTS),
            3 => $this->values->pick([...Graph\Suit::cases(), ...Graph\Size::cases()]),
            4 => $this->values->pick($this->objects ?: [null]),
            5, 6 => $this->array($depth),
            7 => $this->builtIn($depth),
            default => $this->object($depth),
        };
    }

    private function array(int $depth): array
    {
        $array = [];
        $isList = $this->roll(2) === 0;
        for ($left = 1 + $this->roll(4); $left > 0; $left--) {
            $key = $isList ? count($array) : $this->values->pick(array_slice(self::NAMES, 0, -1));
            if ($this->isUnusual && $this->roll(3) === 0) {
                $array[$key] = &$this->cell($depth - 1);
                continue;
            }
            unset($array[$key]);
            $array[$key] = $this->value($depth - 1);
        }
        return $array;
    }

    private function &cell(int $depth): mixed
    {
        if ($this->cells === [] || $this->roll(3) === 0) {
            $value = $this->value($depth);
            $this->cells[] = $value;
        }
        return $this->cells[$this->roll(count($this->cells))];
    }

    /** Many objects of one class, some of them equal. */
    private function siblings(int $depth): array
    {
        $class = $this->values->pick(self::CLASSES);
        $siblings = [];
        for ($left = 2 + $this->roll(30); $left > 0; $left--) {
            $isCopy = $siblings !== [] && $this->roll(2) === 0;
            $siblings[] = $isCopy ? clone $this->values->pick($siblings) : $this->object($this->roll($depth), $class);
        }
        return $siblings;
    }

    private function object(int $depth, ?string $class = null): object
    {
        $class ??= $this->values->pick([...self::CLASSES, ...($this->isUnusual ? [Graph\Legacy::class] : [])]);
        $object = $this->fill(new $class(), $depth);
        if ($object instanceof stdClass || $object instanceof Graph\Dynamic) {
            for ($left = $this->roll(4); $left > 0; $left--) {
                $value = $this->value($depth - 1);
                $object->{$this->values->pick(self::NAMES)} = $value;
            }
        }
        if ($this->isUnusual && $object instanceof Graph\Plain) {
            $object->a = &$this->cell($depth - 1);
        }
        if ($this->isUnusual && $object instanceof Graph\Typed) {
            $object->int = 5;
            $object->a = &$object->int;
        }
        return $object;
    }

    /** Sets, unsets or leaves each property that the object's own classes declare. */
    private function fill(object $object, int $depth): object
    {
        $this->objects[] = $object;
        $this->room--;
        foreach (Inspection::properties($object) as $property) {
            $roll = $this->roll(8);
            if ($roll === 0 && !$object instanceof Graph\Waking) {
                $unset = static function () use ($object, $property): void {
                    unset($object->{$property->name});
                };
                Closure::bind($unset, null, $property->class)();
            }
            if ($roll > 1 && $property->name !== 'wakings') {
                $property->setValue($object, $this->typed((string) $property->getType(), $depth - 1));
            }
        }
        return $object;
    }

    private function typed(string $type, int $depth): mixed
    {
        return match ($type) {
            'mixed' => $this->value($depth),
            'int' => $this->values->pick([0, 1, PHP_INT_MIN]),
            'float' => $this->values->pick([0, 3, -0.0, 0.1, INF, NAN]),
            '?string' => $this->values->pick([null, '', '0', 'some text']),
            'int|float|false' => $this->values->pick([1, 1.0, 0, false]),
            'array' => $this->values->pick([[1, 2], [1 => 2, 0 => 1], [1.0, 2.0], [], Samples::row(1)]),
            'Graph\Suit' => $this->values->pick(Graph\Suit::cases()),
            default => $this->values->pick([
                null,
                ...array_filter($this->objects, static fn(object $object): bool => $object instanceof Graph\Typed),
            ]),
        };
    }

    private function builtIn(int $depth): object
    {
        $zone = new DateTimeZone($this->values->pick(['UTC', 'Europe/Oslo', '+05:30', 'EST']));
        $date = new DateTimeImmutable('2024-03-31 01:59:59.25', $zone);
        $object = match ($this->roll($this->isUnusual ? 18 : 13)) {
            0 => $date,
            1 => DateTime::createFromImmutable($date),
            2 => $zone,
            3 => $date->diff(new DateTimeImmutable('2020-01-01 UTC')),
            4 => new DatePeriod($date, new DateInterval('P1D'), 3),
            5 => new Graph\Moment('2024-05-01', $zone),
            6 => new ArrayObject($this->array($depth)),
            7 => new ArrayIterator($this->array($depth)),
            8 => new Graph\Collection($this->array($depth), ArrayObject::STD_PROP_LIST),
            9 => SplFixedArray::fromArray([$this->value($depth - 1), null]),
            10, 11 => $this->values->pick([new SplQueue(), new SplStack(), new SplDoublyLinkedList()]),
            12 => new SplObjectStorage(),
            13 => new SplMinHeap(),
            14, 15 => $this->thrown(new Graph\Failure('failed', 7, $this->thrown(new TypeError()))),
            default => $this->thrown(new LogicException()),
        };
        $this->fill($object, $depth);
        if ($object instanceof SplDoublyLinkedList) {
            $object->push($this->value($depth - 1));
        }
        if ($object instanceof SplObjectStorage) {
            $object[$this->object($depth - 1)] = $this->value($depth - 1);
        }
        return $object;
    }

    /** A new exception has the place where it was built, so one that lost what was stored would show. */
    private function thrown(Exception|Error $thrown): Throwable
    {
        $origin = $this->values->pick([
            ['file' => '', 'line' => 0, 'trace' => []],
            ['file' => 'shop.php', 'line' => 3, 'trace' => [['function' => 'sell', 'args' => [1]]]],
        ]);
        foreach ($origin as $name => $value) {
            (new ReflectionProperty($thrown instanceof Error ? Error::class : Exception::class, $name))->setValue(
                $thrown,
                $value,
            );
        }
        return $thrown;
    }

    private function roll(int $sides): int
    {
        return $this->values->random->getInt(0, $sides - 1);
    }
}
