<?php

declare(strict_types=1);

// Records a release's API and stored data in releases/NAME. Run it once, in a checkout of that release:
//
//     scripts/with-extension target/release/libpreheat.so tests/compatibility/record.php NAME

require __DIR__ . '/../support/bootstrap.php';
require __DIR__ . '/../frameworks/laravel.inc';
require __DIR__ . '/package.inc';

$release = new Release($argv[1] ?? '');
if ($argc !== 2 || file_exists($release->path(''))) {
    fwrite(STDERR, "Usage: record.php NAME, where releases/NAME does not exist yet\n");
    exit(2);
}
mkdir($release->path(''), recursive: true);
file_put_contents($release->path('api.txt'), ApiListing::format(ApiListing::current()));
(new Recorder($release))->record();
