<?php

declare(strict_types=1);

use Illuminate\Database\Eloquent\Model;

final class Product extends Model
{
    protected $fillable = ['sku', 'name', 'description', 'price', 'stock', 'active', 'image'];
    protected $casts = ['price' => 'float', 'active' => 'boolean'];
}
