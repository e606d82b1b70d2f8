<?php

declare(strict_types=1);

namespace Demo;

/** A product as the application's own object. */
final class Product
{
    public function __construct(
        public readonly int $id,
        public readonly string $name,
        public readonly float $price,
        public readonly array $ratings,
    ) {}

    public static function fromRow(array $row): self
    {
        $ratings = ['own' => $row['rating'], 'category' => $row['category_rating']];
        return new self($row['id'], $row['name'], $row['price'], $ratings);
    }
}
