<?php

declare(strict_types=1);

use Graph\Descendant;
use Graph\Destructing;
use Graph\Dynamic;
use Graph\Plain;
use Graph\Size;
use Graph\Suit;
use Graph\Typed;
use Preheat\Cache;
use Random\Engine\Mt19937;
use Random\Randomizer;

require_once __DIR__ . '/graph-classes.php';

/** Puts forged plans in Redis, and reads them at every level, with allowedClasses and without. */
final class ForgeryTrial
{
    /** Every class of the originals but Destructing, which counts its objects. */
    private const ALLOWED = [
        ArrayObject::class,
        Carrier::class,
        DateTimeImmutable::class,
        Descendant::class,
        Dynamic::class,
        Plain::class,
        Typed::class,
        stdClass::class,
    ];

    private readonly Resp $redis;
    private readonly Cache $open;
    private readonly Cache $strict;
    private readonly string $header;

    private function __construct(int $port)
    {
        $dsn = "redis://127.0.0.1:{$port}?timeout=20";
        $this->redis = new Resp($port);
        $this->open = new Cache($dsn, prefix: '');
        $this->strict = new Cache($dsn, prefix: '', allowedClasses: self::ALLOWED);
        // The payload of 7 is 'i7'.
        $this->open->set('seven', 7);
        $this->header = substr($this->redis->call('GET', 'seven'), 0, -2);
        Local::keep($this->open, 'seven');
    }

    /** @return array{misses: int, values: int, 'worker hits': int} */
    public static function seeded(int $port, int $first, int $last): array
    {
        $trial = new self($port);
        $plans = array_map($trial->plan(...), self::originals());
        $forgeries = [];
        foreach (range($first, $last) as $seed) {
            $random = new Randomizer(new Mt19937($seed));
            [$plan, $donor] = $random->shuffleArray($plans);
            $layouts = $random->getInt(0, 1);
            $plan = $layouts === 1 ? $plan->withForgedLayout($random, $donor) : $plan;
            for ($changes = $random->getInt(1, 2) - $layouts; $changes > 0; $changes--) {
                $plan = $plan->withDamage($random, $donor);
            }
            $forgeries["seed {$seed}"] = $plan;
        }
        $trial->store($forgeries);
        $hits = $trial->open->stats()['worker_hits'];
        $misses = array_sum(array_map($trial->readOften(...), array_keys($forgeries)));
        $hits = $trial->open->stats()['worker_hits'] - $hits;
        return ['misses' => $misses, 'values' => count($forgeries) - $misses, 'worker hits' => $hits];
    }

    /** Dynamic and Destructing declare the same property, so the layout of either fits the other's plan. */
    public static function disguises(int $port): void
    {
        $trial = new self($port);
        [$allowed, $refused] = [$trial->plan(new Dynamic()), $trial->plan(new Destructing())];
        [$case, $shared] = [$trial->plan(Suit::Hearts), new Destructing()];
        $text = $trial->plan([&$shared, &$shared]);
        $forgeries = [
            'a refused id' => $allowed->withId(0, $refused->id(0)),
            'an allowed id' => $refused->withId(0, $allowed->id(0)),
            "an enum's description" => $refused->withDescription(0, $case->description(0)),
            'the form of an enum' => $refused->withDescription(0, "\3" . substr($refused->description(0), 1)),
            'text under an allowed layout' => $text->withDescription(0, "\4" . substr($allowed->description(0), 1)),
        ];
        $trial->store($forgeries);
        foreach (array_keys($forgeries) as $key) {
            $trial->readOften($key);
            $expected = $key === 'a refused id' ? new Dynamic() : null;
            Samples::identical($expected, $trial->strict->get($key), $key);
        }
    }

    private static function originals(): array
    {
        [$typed, $cycle, $descendant, $text] = [new Typed(), new Plain(), new Descendant(), new Dynamic()];
        [$typed->next, $typed->a, $typed->suit, $typed->list] = [new Typed(), $cycle, Suit::Spades, [Size::Large]];
        [$cycle->a, $cycle->b, $descendant->a] = [$cycle, [1, [$typed, 'x'], 'last' => null], new Dynamic()];
        $shared = ['shared', ['deep' => 1.5]];
        return [
            $typed,
            [$descendant, $descendant, new Descendant()],
            [new Carrier(Samples::row(1), $shared), new Carrier($shared, $shared), $shared],
            (object) ['inner' => (object) [5 => Suit::Hearts], 'none' => new stdClass(), 'list' => $shared],
            [new ArrayObject(['inner' => new Plain()]), new DateTimeImmutable('2020-02-29 12:00 UTC'), null],
            [new Dynamic(), new Destructing(), new Plain()],
            new Destructing(),
            [&$text, &$text],
        ];
    }

    /** Reads the value too, so that the open cache has built its layouts. */
    private function plan(mixed $value): ForgedPlan
    {
        $this->open->set('original', $value);
        $plan = new ForgedPlan(substr($this->redis->call('GET', 'original'), strlen($this->header)));
        $key = bin2hex(random_bytes(8));
        $this->store([$key => $plan]);
        Samples::identical($value, $this->open->get($key), 'a plan that was put together unchanged');
        return $plan;
    }

    /** @param array<string, ForgedPlan> $plans */
    private function store(array $plans): void
    {
        foreach ($plans as $key => $plan) {
            $this->redis->call('SET', $key, $this->header . $plan->payload());
        }
    }

    /** Returns whether the open cache missed. */
    private function readOften(string $key): bool
    {
        for ($read = 0; $read < 3; $read++) {
            gc_collect_cycles();
            $destroyed = Destructing::$count;
            $classes = self::classesIn($this->strict->get($key));
            gc_collect_cycles();
            same([], array_diff($classes, self::ALLOWED), "the refused classes in {$key}");
            same($destroyed, Destructing::$count, "the destructors that ran for {$key}");

            $value = $this->open->get($key, Payloads::MISS);
            // It throws if a typed property holds what it may not.
            unserialize(serialize($value));
            $isMiss = $value === Payloads::MISS;
            unset($value);
        }
        return $isMiss;
    }

    /** Enums need no permission, and are left out. */
    private static function classesIn(mixed $value): array
    {
        // Strings are stepped over, since a forgery may put the text of a serialized object in one.
        $text = serialize($value);
        $classes = [];
        for ($at = 0; preg_match('/([OCEs]):(\d+):"/', $text, $match, PREG_OFFSET_CAPTURE, $at);) {
            [[$head, $start], [$type], [$length]] = $match;
            $at = $start + strlen($head) + (int) $length;
            if ($type === 'O' || $type === 'C') {
                $classes[] = substr($text, $at - (int) $length, (int) $length);
            }
        }
        return $classes;
    }
}
