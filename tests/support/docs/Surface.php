<?php

declare(strict_types=1);

/** Describes a class by reflection, one line for each thing that a caller can rely on, as a stub spells it. */
final class Surface
{
    /** @return list<string> */
    public static function of(ReflectionClass $class): array
    {
        $interfaces = $class->getInterfaceNames();
        sort($interfaces);
        $lines = [implode(' ', array_filter([
            $class->isFinal() ? 'final' : '',
            $class->isAbstract() ? 'abstract' : '',
            $class->isEnum() ? 'enum' : 'class',
            'extends ' . ($class->getParentClass()->name ?? 'nothing'),
            ...$interfaces,
        ]))];
        foreach (self::own($class, $class->getReflectionConstants()) as $constant) {
            $lines[] = "const {$constant->name} = " . var_export($constant->getValue(), true);
        }
        foreach (self::own($class, $class->getProperties()) as $property) {
            $lines[] = self::modifiers($property) . " {$property->getType()} \${$property->name}";
        }
        foreach (self::own($class, $class->getMethods()) as $method) {
            $returns = str_replace(
                'self',
                $class->name,
                $method->hasReturnType() ? ": {$method->getReturnType()}" : '',
            );
            $lines[] = self::modifiers($method) . " function {$method->name}(...){$returns}";
            foreach ($method->getParameters() as $position => $parameter) {
                $lines[] = 'parameter ' . ($position + 1) . " of {$method->name}(): " . self::parameter($parameter);
            }
        }
        return array_map(static fn(string $line): string => "{$class->name}: " . self::short($line, $class), $lines);
    }

    /** @return list<string> the class and those of its methods that have no doc comment */
    public static function undocumented(ReflectionClass $class): array
    {
        $lacksComment = static fn(Reflector $part): bool => $part->getDocComment() === false;
        $methods = array_filter($class->getMethods(), static fn(ReflectionMethod $method): bool => $method->isUserDefined());
        return array_column(array_filter([$class, ...self::own($class, $methods)], $lacksComment), 'name');
    }

    private static function short(string $line, ReflectionClass $class): string
    {
        return str_replace($class->getNamespaceName() . '\\', '', $line);
    }

    private static function own(ReflectionClass $class, array $members): array
    {
        return array_filter(
            $members,
            static fn(Reflector $member): bool => $member->class === $class->name && $member->isPublic(),
        );
    }

    private static function modifiers(ReflectionMethod|ReflectionProperty $member): string
    {
        return implode(' ', Reflection::getModifierNames($member->getModifiers()));
    }

    private static function parameter(ReflectionParameter $parameter): string
    {
        $prefix = ($parameter->isPassedByReference() ? '&' : '') . ($parameter->isVariadic() ? '...' : '');
        $attributes = array_map(
            static fn(Reflector $it): string => "#[\\{$it->getName()}] ",
            $parameter->getAttributes(),
        );
        $text = implode('', $attributes) . "{$parameter->getType()} {$prefix}\${$parameter->name}";
        if (!$parameter->isDefaultValueAvailable()) {
            return $text;
        }
        $default = $parameter->getDefaultValue();
        return (
            "{$text} = " . match (true) {
                $default === null, $default === [] => json_encode($default),
                // PHP turns `float $ttl = 60` into 60.0 in a script, but not in an extension.
                is_float($default) => (string) $default,
                default => var_export($default, true),
            }
        );
    }
}
