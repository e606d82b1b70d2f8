<?php

declare(strict_types=1);

/** Two releases of the class Item. Each method that declares one needs a process or a request of its own. */
final class ClassChange
{
    private const MISS = 'a miss';
    private const HIT = 'a hit';
    private const EITHER = 'either';

    /** What a deployment may do, and undo: two bodies of the class, and the outcome in both directions. */
    private const CHANGES = [
        'a typed property with no default' => ['', 'public int $added;', self::MISS],
        'a property with a default' => ['', 'public int $added = 1;', self::MISS],
        'an untyped property' => ['', 'public $added;', self::MISS],
        'a private property' => ['', 'private array $added = [];', self::MISS],
        'a readonly property' => ['', 'public readonly int $added;', self::MISS],
        'a new name' => ['public int $old = 1;', 'public int $new = 1;', self::MISS],
        'a name in another case' => ['public int $url = 1;', 'public int $URL = 1;', self::MISS],
        'an uninitialized property renamed' => ['public int $old;', 'public int $new;', self::MISS],
        'public to protected' => ['public int $x = 1;', 'protected int $x = 1;', self::MISS],
        'protected to private' => ['protected int $x = 1;', 'private int $x = 1;', self::MISS],
        'a default gained' => ['public int $x;', 'public int $x = 1;', self::MISS],
        'made static' => ['public int $x = 1;', 'public static int $x = 1;', self::MISS],
        'a property from a trait' => ['', 'use Stamped;', self::MISS],
        "a parent's private property" => ['', 'parent: private int $added;', self::MISS],
        'a private property moved up' => ['private int $x = 1;', 'parent: private int $x = 1;', self::MISS],
        '__unserialize' => ['', self::UNSERIALIZE, self::MISS],
        'a property beside __unserialize' => [self::UNSERIALIZE, self::UNSERIALIZE . 'public int $added;', self::MISS],
        'a property that __sleep omits' => [self::SLEEP, self::SLEEP . 'public int $added;', self::MISS],
        'int to string' => ['public int $x = 1;', 'public string $x = "1";', self::MISS],
        'an array to a scalar' => ['public array $x = [1];', 'public bool $x = true;', self::MISS],
        'another enum' => ['public Tint $x = Tint::Red;', 'public Tone $x = Tone::Red;', self::MISS],
        'null to not nullable' => ['public ?int $x = null;', 'public string $x = "";', self::MISS],
        'nothing' => ['public int $x = 1;', 'public int $x = 1;', self::HIT],
        'the order' => ['public int $x = 1; private $y = "y";', 'private $y = "y"; public int $x = 1;', self::HIT],
        'the order of one type' => ['public $x = 1; public $y = 2;', 'public $y = 2; public $x = 1;', self::HIT],
        'default values' => ['public $x = 1; private $y = [];', 'public $x = 2; private $y = ["y"];', self::HIT],
        'a method and a constant' => ['', 'const X = 1; function added() {}', self::HIT],
        'a static property' => ['', 'public static int $added = 1;', self::HIT],
        '__wakeup' => ['', 'function __wakeup() { $this->id++; }', self::HIT],
        'a wider type' => ['public int $x = 1;', 'public int|string|null $x = 1;', self::HIT],
        'a type gained' => ['public $x = 1;', 'public int $x = 1;', self::HIT],
        'int to float' => ['public int $x = 1;', 'public float $x = 1.5;', self::EITHER],
        'made readonly' => ['public int $x;', 'public readonly int $x;', self::EITHER],
        'a public property moved up' => ['public int $x = 1;', 'parent: public int $x = 1;', self::EITHER],
    ];
    private const UNSERIALIZE = 'function __unserialize(array $data) { $this->id = $data["id"]; mark("hook"); }';
    private const SLEEP = 'function __sleep() { return ["id"]; }';

    /** What follows `parent:` in a body goes into Base. Item and the Parcel around it mark each hook that runs. */
    private const SOURCE = <<<'PHP'
        <?php
        enum Tint { case Red; }
        enum Tone { case Red; }
        trait Stamped { public int $stamp; }
        class Hooked {
            function __wakeup() { mark('hook'); }
            function __destruct() { mark('hook'); }
        }
        class Base extends Hooked { %s }
        class Item extends Base { public int $id = 0; %s }
        class Parcel extends Hooked { function __construct(public mixed $content) {} }
        class Legacy implements Serializable {
            function __construct(public mixed $content = null) {}
            function serialize() { return serialize($this->content); }
            function unserialize($text) { $this->content = unserialize($text); }
        }
        PHP;

    private const VALUES = [
        'alone',
        'in a list',
        'in an object',
        'with a reference',
        'beside a Serializable',
        'in a Serializable',
    ];

    private function __construct(
        public readonly string $name,
        private readonly string $before,
        private readonly string $after,
        private readonly string $outcome,
    ) {}

    /** @return iterable<self> */
    public static function all(): iterable
    {
        foreach (self::CHANGES as $name => [$before, $after, $outcome]) {
            yield new self($name, $before, $after, $outcome);
            yield new self("{$name}, undone", $after, $before, $outcome);
        }
    }

    /** @return array<string, string> the text of each value, once the old release has stored it and read it often */
    public function store(): array
    {
        self::declare($this->before);
        $cache = newCache();
        $texts = [];
        foreach (self::VALUES as $key) {
            $texts[$key] = serialize($value = self::value($key));
            $cache->set($key, $value);
            for ($read = 1; $read <= 4; $read++) {
                Samples::identical(unserialize($texts[$key]), $cache->get($key), "{$key}, before '{$this->name}',");
            }
        }
        Samples::workerCopy($cache, 'in a list');
        return $texts;
    }

    /** Reads as the new release. */
    public function read(array $texts): void
    {
        self::declare($this->after);
        // A miss is logged.
        ini_set('error_log', scratch('misses.log'));
        $cache = newCache();
        foreach ($texts as $key => $text) {
            $what = "{$key}, after '{$this->name}',";
            for ($read = 1; $read <= 4; $read++) {
                $this->readOnce($key, $text, $what);
            }
            if ($this->outcome === self::MISS) {
                same('loaded', $cache->remember($key, null, static fn(): string => 'loaded'), $what);
            }
        }
        if ($this->outcome === self::HIT) {
            $expected = unserialize($texts['in a list']);
            Samples::identical(
                $expected,
                Samples::workerCopy($cache, 'in a list'),
                "a worker hit after '{$this->name}'",
            );
        }
    }

    private function readOnce(string $key, string $text, string $what): void
    {
        $hooks = marks('hook');
        $value = newCache()->get($key, self::MISS);
        if ($this->outcome === self::MISS || $this->outcome === self::EITHER && $value === self::MISS) {
            same(self::MISS, $value, $what);
            gc_collect_cycles();
            same($hooks, marks('hook'), "the count of hooks for {$what}");
            return;
        }
        $expected = new Inspection(unserialize($text));
        same($expected->lines, (new Inspection($value))->lines, $what);
    }

    private static function value(string $key): mixed
    {
        $item = new Item();
        $item->id = 7;
        $number = 1;
        return match ($key) {
            'alone' => $item,
            'in a list' => [Samples::row(1), $item, new Item(), $item],
            'in an object' => new Parcel(['item' => $item]),
            'with a reference' => new Parcel([&$number, $item, &$number]),
            'beside a Serializable' => new Parcel([new Legacy(), $item]),
            'in a Serializable' => new Legacy($item),
        };
    }

    /** Each release replaces the same file, as a deployment does. */
    private static function declare(string $body): void
    {
        [$item, $base] = explode('parent:', $body) + [1 => ''];
        $file = scratch('Item.php');
        file_put_contents($file, sprintf(self::SOURCE, $base, $item));
        if (function_exists('opcache_invalidate')) {
            opcache_invalidate($file, true);
        }
        // Serializable is deprecated.
        @require $file;
    }
}
