<?php

declare(strict_types=1);

namespace Preheat\Monitor;

/** @internal What the frameworks' metrics routes share. */
final class Prometheus
{
    public const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';
}
