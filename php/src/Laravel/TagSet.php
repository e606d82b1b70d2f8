<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Cache\TagSet as LaravelTagSet;

/**
 * What getTags() returns. Laravel's own would reset a tag by writing an entry that no read looks at.
 *
 * @internal
 */
final class TagSet extends LaravelTagSet
{
    public function resetTag(mixed $name): string
    {
        $this->flushTag($name);
        return $this->tagId($name);
    }

    public function flushTag(mixed $name): void
    {
        /** @var Store|Switching\SwitchStore $store */
        $store = $this->store;
        $store->tags([$name])->flush();
    }

    public function tagId(mixed $name): string
    {
        return Names::text($name);
    }
}
