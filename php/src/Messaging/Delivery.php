<?php

declare(strict_types=1);

namespace Preheat\Messaging;

/**
 * A message, with what its MessageSource needs to acknowledge it.
 *
 * @internal
 */
final class Delivery
{
    public function __construct(
        public readonly string $message,
        public readonly mixed $receipt = null,
    ) {}
}
