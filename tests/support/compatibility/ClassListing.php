<?php

declare(strict_types=1);

/** What a caller or a subclass can rely on in a class, with the members that it inherits from preheat's classes. */
final class ClassListing
{
    /** Constants whose values may change with any release. */
    private const UNFIXED = ['VERSION', 'DESCRIPTION', 'COMMANDS'];

    /** @return list<string> */
    public static function of(ReflectionClass $class): array
    {
        $lines = self::ancestry($class);
        foreach (self::visible($class, $class->getReflectionConstants()) as $constant) {
            $value = $constant->getValue();
            $lines[] = match (true) {
                $constant->isEnumCase() => "case {$constant->name}"
                    . ($value instanceof BackedEnum ? ' = ' . self::value($value->value) : ''),
                in_array($constant->name, self::UNFIXED, true) => "const {$constant->name}",
                default => "const {$constant->name} = " . self::value($value),
            };
        }
        if ($class->isEnum()) {
            $methods = array_filter($class->getMethods(), static fn(Reflector $method) => $method->isUserDefined());
            return [...$lines, ...array_map(self::method(...), self::visible($class, $methods))];
        }
        foreach (self::visible($class, $class->getProperties()) as $property) {
            $lines[] = self::modifiers($property) . ltrim("{$property->getType()} \${$property->name}");
        }
        return [...$lines, ...array_map(self::method(...), self::visible($class, $class->getMethods()))];
    }

    public static function isInternal(Reflector $part): bool
    {
        return str_contains((string) $part->getDocComment(), '@internal');
    }

    private static function ancestry(ReflectionClass $class): array
    {
        $lines = [match (true) {
            $class->isEnum() => 'enum',
            $class->isInterface() => 'interface',
            $class->isTrait() => 'trait',
            default => 'class',
        }];
        if ($class->isInstantiable()) {
            $lines[] = 'instantiable';
        }
        if (!$class->isFinal()) {
            $lines[] = 'extendable';
        }
        // What another library's class or interface extends in turn depends on that library's version.
        $types = [...class_parents($class->name), ...class_implements($class->name)];
        $foreign = array_filter($types, static fn(string $type): bool => !self::isOurs($type));
        foreach ($types as $type) {
            $isImplied = array_filter($foreign, static fn(string $other): bool => is_subclass_of($other, $type)) !== [];
            if (!$isImplied && !self::isInternal(new ReflectionClass($type))) {
                $lines[] = "is a {$type}";
            }
        }
        return $lines;
    }

    private static function isOurs(string $class): bool
    {
        return str_starts_with($class, 'Preheat\\');
    }

    private static function visible(ReflectionClass $class, array $members): array
    {
        return array_values(array_filter(
            $members,
            static fn(Reflector $member): bool => (
                ($member->class === $class->name || self::isOurs($member->class))
                && ($member->isPublic() || $member->isProtected() && !$class->isFinal())
                && !self::isInternal($member)
            ),
        ));
    }

    private static function modifiers(ReflectionMethod|ReflectionProperty $member): string
    {
        $names = array_diff(Reflection::getModifierNames($member->getModifiers()), ['public', 'protected(set)']);
        return $names === [] ? '' : implode(' ', $names) . ' ';
    }

    private static function method(ReflectionMethod $method): string
    {
        $parameters = implode(', ', array_map(self::parameter(...), $method->getParameters()));
        $returns = $method->hasReturnType() ? ": {$method->getReturnType()}" : '';
        $signature = preg_replace('/\bself\b/', addslashes($method->class), "({$parameters}){$returns}");
        return self::modifiers($method) . $method->name . $signature;
    }

    private static function parameter(ReflectionParameter $parameter): string
    {
        $type = (string) ($parameter->getType() ?? 'mixed');
        $prefix = ($parameter->isPassedByReference() ? '&' : '') . ($parameter->isVariadic() ? '...' : '');
        $default = $parameter->isDefaultValueAvailable() ? ' = ' . self::value($parameter->getDefaultValue()) : '';
        return "{$type} {$prefix}\${$parameter->name}{$default}";
    }

    /** 60 and 60.0 are written alike, as PHP converts a default in a script but not in an extension. */
    private static function value(mixed $value): string
    {
        return match (true) {
            $value instanceof UnitEnum => $value::class . "::{$value->name}",
            is_object($value) => 'new ' . $value::class,
            is_float($value) => (string) $value,
            default => json_encode($value, JSON_UNESCAPED_SLASHES | JSON_THROW_ON_ERROR),
        };
    }
}
