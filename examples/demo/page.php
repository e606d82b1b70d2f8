<?php

declare(strict_types=1);

// A page under PHP-FPM, which lists some products. Nothing in it asks for images: they come of reading a key again.

namespace Demo;

use Preheat\Cache;

require __DIR__ . '/Product.php';
require __DIR__ . '/Shop.php';

$cache = new Cache(getenv('REDIS_URL'), prefix: 'objects:', allowedClasses: [Product::class]);
$load = static fn(string $key): Product => Product::fromRow((new Shop(getenv('SHOP')))->products([$key])[$key]);

foreach ($_GET['keys'] as $key) {
    echo $cache->remember($key, 3600, $load)->name, "\n";
}
