<?php

declare(strict_types=1);

namespace Preheat\Laravel\Switching;

use Illuminate\Cache\Repository;

/**
 * What Cache::store() returns during a switch.
 *
 * @internal
 */
final class SwitchRepository extends Repository
{
    use LoadsInEither;

    public function inRole(string $role): self
    {
        $view = clone $this;
        /** @var SwitchStore $store */
        $store = $this->store;
        $view->store = $store->inRole($role);
        return $view;
    }
}
