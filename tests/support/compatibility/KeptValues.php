<?php

declare(strict_types=1);

/** The values that each release records. Add to them, but change none: older fixtures are compared with them. */
final class KeptValues
{
    public static function all(): array
    {
        return [...self::plain(), ...self::objects()];
    }

    public static function plain(): array
    {
        return [
            'null' => null,
            'int' => 42,
            'least-int' => PHP_INT_MIN,
            'false' => false,
            'float' => 0.1,
            'bytes' => "caf\u{e9} \x00\xff",
            'array' => [
                'ints' => [0, -1, -33, 200, 70_000, -70_000, 1 << 40, PHP_INT_MAX, PHP_INT_MIN],
                'floats' => [1.0, -0.0, 1e300, INF, -INF, NAN],
                'keys' => [7 => 'a', -2 => 'b', '' => 'c', "\xff\x00" => 'd', '07' => 'e'],
                'others' => [true, false, null, [], [[]], '', str_repeat('x', 40)],
            ],
            'rows' => array_map(self::row(...), [1, 2, 3]),
            'many-rows' => array_map(self::row(...), range(1, 40)),
        ];
    }

    public static function objects(): array
    {
        [$first, $second] = [new KeptOrder(1), new KeptOrder(2)];
        [$first->next, $second->next] = [$second, $first];
        $references = ['a' => 1, 'c' => 1];
        $references['b'] = &$references['a'];
        $storage = new SplObjectStorage();
        $storage[$first] = 'attached';
        $queue = new SplQueue();
        $queue[] = 'head';
        $queue[] = KeptStatus::Paid;
        return [
            'object' => new KeptOrder(7, KeptStatus::Paid),
            'enums' => ['status' => KeptStatus::Paid, 'cases' => KeptStatus::cases()],
            'cycle' => [$first, $second, $first],
            'references' => $references,
            'dynamic' => (object) ['name' => 'tea', '7' => [0.1, -0.0], 'inner' => new stdClass()],
            'dates' => [
                new DateTimeImmutable('2024-02-29 12:30:45.123456', new DateTimeZone('Europe/Paris')),
                new DateTime('1999-12-31 23:59:59+05:30'),
                new DateTimeZone('Asia/Tokyo'),
                new DateInterval('P1Y2M3DT4H'),
            ],
            'spl' => [new ArrayObject(['a' => 1]), SplFixedArray::fromArray([1, 'two']), $queue, $storage, $first],
            'many-objects' => array_map(static fn(int $id): KeptOrder => new KeptOrder($id), range(1, 30)),
            'large-object' => (object) [
                'rows' => array_map(self::row(...), range(1, 40)),
                'text' => str_repeat('Tea. ', 999),
            ],
        ];
    }

    public static function json(): array
    {
        return [
            'null' => null,
            'int' => 42,
            'text' => "caf\u{e9} \"/\n",
            'row' => [...self::row(1), 'whole' => 10.0, 'sizes' => [42 => 'L', 38 => 'S'], 'none' => []],
        ];
    }

    private static function row(int $id): array
    {
        return ['id' => $id, 'price' => $id + 0.25, 'gone' => null, 'about' => str_repeat('Green tea. ', 9)];
    }
}
