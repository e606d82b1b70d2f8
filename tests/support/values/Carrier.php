<?php

declare(strict_types=1);

/** An application's object with an array in a public or a private property. */
final class Carrier
{
    public function __construct(
        public array $open = [],
        private readonly array $hidden = [],
    ) {}

    public function hidden(): array
    {
        return $this->hidden;
    }
}
