<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Http\Response;
use Preheat\Metrics;

/** This host's metrics, for Prometheus. */
final class MetricsController
{
    public function __invoke(): Response
    {
        return new Response(Metrics::prometheus(), 200, ['Content-Type' => 'text/plain; version=0.0.4; charset=utf-8']);
    }
}
