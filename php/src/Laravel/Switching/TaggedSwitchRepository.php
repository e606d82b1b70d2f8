<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

use Illuminate\Cache\TaggedCache;

/**
 * What Cache::tags() returns during a switch. Its store is a view that applies the tags itself.
 *
 * @internal
 */
final class TaggedSwitchRepository extends TaggedCache
{
    use LoadsInEither;

    public function flush(): bool
    {
        return $this->clear();
    }

    public function taggedItemKey(mixed $key): mixed
    {
        return $key;
    }
}
