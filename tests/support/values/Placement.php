<?php

declare(strict_types=1);

/** Where in a cached value an array sits. The case's value serves as the key. */
enum Placement: string
{
    case Top = 'top';
    case Nested = 'nested';
    case Deep = 'deep';
    case BesideEnum = 'beside an enum';
    case Property = 'public property';
    case InPrivateProperty = 'in a private property';
    case DynamicProperty = 'dynamic property';
    case HookData = 'in the data of __unserialize';

    public function wrap(array $array): mixed
    {
        return match ($this) {
            self::Top => $array,
            self::Nested => ['version' => 1, 'inner' => $array],
            self::Deep => [['first' => 1], ['levels' => [[$array]]]],
            self::BesideEnum => ['case' => $this, 'inner' => $array],
            self::Property => new Carrier($array),
            self::InPrivateProperty => [new Carrier(), new Carrier(hidden: ['inner' => $array])],
            self::DynamicProperty => (object) ['inner' => $array],
            self::HookData => new ArrayObject(['inner' => $array]),
        };
    }

    public function unwrap(mixed $value): array
    {
        return match ($this) {
            self::Top => $value,
            self::Nested, self::BesideEnum, self::HookData => $value['inner'],
            self::Deep => $value[1]['levels'][0][0],
            self::Property => $value->open,
            self::InPrivateProperty => $value[1]->hidden()['inner'],
            self::DynamicProperty => $value->inner,
        };
    }
}
