<?php

declare(strict_types=1);

/** All that PHP code can see of a value: types, order, identity, references and the state of built-in objects. */
final class Inspection
{
    /** @var list<string>|null the hooks that have been called, while something listens */
    private static ?array $hooks = null;

    /** @var list<string> */
    public array $lines = [];
    /** @var array<int, object> by id, without enum cases */
    public array $objects = [];
    /** @var array<string, int> */
    private array $references = [];
    /** @var array<int, int> */
    private array $numbers = [];

    public function __construct(mixed $value)
    {
        $this->visit('', $value);
    }

    /** Notes a call, with all that it could see. */
    public static function hook(string $method, object $object, array $data = []): null
    {
        if (self::$hooks !== null) {
            $seen = new self([$object, $data]);
            array_push(self::$hooks, ...preg_filter('/^/', "{$method} sees ", $seen->lines));
        }
        return null;
    }

    /** @return array{mixed, list<string>} what `$build` returns, and what the hooks saw meanwhile */
    public static function withHooks(Closure $build): array
    {
        self::$hooks = [];
        try {
            return [$build(), self::$hooks];
        } finally {
            self::$hooks = null;
        }
    }

    /** @return list<ReflectionProperty> those of the user's classes, with the ancestors' private ones */
    public static function properties(object $object): array
    {
        $properties = [];
        for (
            $class = new ReflectionObject($object);
            $class && $class->isUserDefined();
            $class = $class->getParentClass()
        ) {
            foreach ($class->getProperties() as $property) {
                if ($property->class === $class->name && $property->isDefault() && !$property->isStatic()) {
                    $properties[] = $property;
                }
            }
        }
        return $properties;
    }

    private function visit(string $path, mixed $value): void
    {
        if (is_array($value)) {
            $this->lines[] = "{$path} is an array whose next key is " . self::nextKey($value);
            $this->visitItems($path, $value);
            return;
        }
        if (!is_object($value) || $value instanceof UnitEnum) {
            $this->lines[] = "{$path} is " . addcslashes(serialize($value), "\0..\37\177..\377");
            return;
        }
        $id = spl_object_id($value);
        $number = $this->numbers[$id] ??= count($this->numbers);
        $this->lines[] = "{$path} is " . $value::class . " #{$number}";
        if (!isset($this->objects[$id])) {
            $this->objects[$id] = $value;
            $this->visitObject("#{$number}", $value);
        }
    }

    private function visitObject(string $path, object $object): void
    {
        $properties = get_mangled_object_vars($object);
        if ($object instanceof stdClass || $object instanceof Graph\Dynamic) {
            // A name that was left as an int key is listed, but cannot be reached.
            foreach ($properties as $name => $value) {
                $this->lines[] = "{$path} has {$name}: " . (int) property_exists($object, (string) $name);
            }
        }
        $this->visitItems($path, $properties);
        if (method_exists($object, '__serialize') && (new ReflectionMethod($object, '__serialize'))->isInternal()) {
            try {
                $state = $object->__serialize();
            } catch (Error) {
                $state = 'not initialized';
            }
            $this->visit("{$path} state", $state);
        }
    }

    private function visitItems(string $path, array $items): void
    {
        foreach ($items as $key => $item) {
            $inner = $path . '[' . addcslashes((string) $key, "\0..\37\177..\377") . ']';
            $reference = ReflectionReference::fromArrayElement($items, $key)?->getId();
            if ($reference !== null) {
                $this->lines[] =
                    "{$inner} is reference " . ($this->references[$reference] ??= count($this->references));
            }
            $this->visit($inner, $item);
        }
    }

    private static function nextKey(array $array): string
    {
        if (array_key_exists(PHP_INT_MAX, $array)) {
            return 'taken';
        }
        $array[] = null;
        return (string) array_key_last($array);
    }
}
