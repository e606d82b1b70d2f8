<?php

declare(strict_types=1);

namespace Preheat\Laravel;

use Illuminate\Http\Response;
use Preheat\Metrics;
use Preheat\Monitor\Prometheus;

/** This host's metrics, for Prometheus. */
final class MetricsController
{
    public function __invoke(): Response
    {
        return new Response(Metrics::prometheus(), 200, ['Content-Type' => Prometheus::CONTENT_TYPE]);
    }
}
