<?php

declare(strict_types=1);

/** Only its own code tells what is stored of it. */
final class HookedLink
{
    public static ?Closure $whenWritten = null;

    public function __construct(
        public mixed $inner,
    ) {}

    public function __serialize(): array
    {
        self::$whenWritten?->__invoke($this);
        return [$this->inner];
    }

    public function __unserialize(array $data): void
    {
        [$this->inner] = $data;
    }
}
