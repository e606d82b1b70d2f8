<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Preheat\Metrics;
use Symfony\Component\HttpFoundation\Response;

/** This host's metrics, for Prometheus. It answers only once the application gives it a route. */
final class MetricsController
{
    public function __invoke(): Response
    {
        return new Response(Metrics::prometheus(), 200, ['Content-Type' => 'text/plain; version=0.0.4; charset=utf-8']);
    }
}
