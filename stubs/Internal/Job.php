<?php

declare(strict_types=1);

namespace Preheat\Internal;

/**
 * Work that the extension defers. It shows in lists of coroutines and in traces.
 *
 * @internal
 */
final class Job
{
    private function __construct() {}

    /** Runs the work, once. */
    public function __invoke(): void {}
}
