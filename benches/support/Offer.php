<?php

declare(strict_types=1);

/** A small object that holds another. */
final class Offer
{
    public function __construct(
        public readonly int $id,
        public readonly string $name,
        public readonly bool $active,
        public readonly Money $price,
    ) {}
}
