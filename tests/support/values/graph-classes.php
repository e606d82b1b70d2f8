<?php

// The kinds of class that RandomGraphs builds. Each holds other values in `$a` and `$b`, and logs its hooks.

declare(strict_types=1);

// @mago-expect lint:single-class-per-file(18)
namespace Graph;

use AllowDynamicProperties;
use ArrayObject;
use DateTimeImmutable;
use Inspection;
use RuntimeException;

enum Suit
{
    case Hearts;
    case Spades;
}

enum Size: int
{
    case Small = 1;
    case Large = 2;
}

final class Plain
{
    public mixed $a = null;
    public mixed $b = ['a default'];
}

abstract class Ancestor
{
    private mixed $a = "the ancestor's";
    protected mixed $b = 1;
    protected mixed $widened = 0.0;
}

class Middle extends Ancestor
{
    private mixed $a = "the middle's";
    protected mixed $b = 2;
}

final class Descendant extends Middle
{
    public static int $ignored = 0;

    public mixed $a = "the descendant's";
    public mixed $widened = -0.0;
}

final class Frozen
{
    public readonly mixed $a;
    private readonly mixed $b;
}

class Typed
{
    public mixed $a;
    protected mixed $b;
    public int $int = 0;
    public float $float = 0.0;
    public ?string $text = '';
    public int|float|false $number = 1;
    public array $list = [1, 2];
    public Suit $suit = Suit::Hearts;
    public ?Typed $next = null;
}

#[AllowDynamicProperties]
final class Dynamic
{
    public mixed $a = 1;
}

final class Magic
{
    public mixed $a;
    private mixed $b = null;

    public function __get(string $name): mixed
    {
        return Inspection::hook(__METHOD__, $this);
    }

    public function __set(string $name, mixed $value): void
    {
        Inspection::hook(__METHOD__, $this);
    }
}

final class Destructing
{
    public static int $count = 0;

    public mixed $a = null;

    public function __destruct()
    {
        self::$count++;
    }
}

class Waking
{
    public mixed $a = null;
    protected mixed $b = null;
    public array $wakings = ['built'];

    public function __wakeup(): void
    {
        Inspection::hook(__METHOD__, $this);
        $this->wakings[] = 'woken';
    }
}

final class Sleeping extends Waking
{
    private mixed $kept = null;
    public mixed $dropped = 'a default';

    public function __sleep(): array
    {
        return ['kept', 'b', 'a'];
    }
}

/** Its __wakeup is never called, because it has __unserialize. */
final class Packed extends Waking
{
    public function __serialize(): array
    {
        return ['second' => $this->b ?? null, 7 => $this->a ?? null];
    }

    public function __unserialize(array $data): void
    {
        Inspection::hook(__METHOD__, $this, $data);
        ['second' => $this->b, 7 => $this->a] = $data;
        $this->wakings[] = 'unserialized';
    }
}

/** Without __unserialize, the keys name properties, whatever their visibility. */
#[AllowDynamicProperties]
final class SerializeOnly extends Waking
{
    private float $ratio = 0.5;

    public function __serialize(): array
    {
        return ['b' => $this->b ?? null, 'ratio' => 3, 5 => 'numbered', 'extra' => [], 'a' => $this->a ?? null];
    }
}

/** Without __serialize, the keys are mangled names. */
final class UnserializeOnly
{
    public mixed $a = null;
    private mixed $b = null;

    public function __unserialize(array $data): void
    {
        Inspection::hook(__METHOD__, $this, $data);
        $this->a = $data;
    }
}

final class Moment extends DateTimeImmutable
{
    public mixed $a = null;
}

final class Collection extends ArrayObject
{
    protected mixed $a = null;
}

final class Failure extends RuntimeException
{
    private mixed $a = null;
}

// Declaring it is deprecated, and the notice can be silenced only from outside the code that is compiled.
// @mago-expect lint:no-eval
@eval('namespace Graph;
    final class Legacy implements \Serializable
    {
        public mixed $a = null;

        public function serialize(): string
        {
            return serialize([$this->a ?? null]);
        }

        public function unserialize(string $text): void
        {
            [$this->a] = unserialize($text);
            \Inspection::hook(__METHOD__, $this);
        }
    }');
