<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Hyperf\HttpServer\Contract\ResponseInterface;
use Preheat\Config;
use Preheat\Metrics;

/** The controller of the readiness and Prometheus routes. */
final class Routes
{
    public function __construct(
        private readonly Config $config,
        private readonly ResponseInterface $response,
    ) {}

    public function ready(): object
    {
        $coverage = ($this->config->readiness ?? throw Settings::lacks('readiness'))->probe();
        return $this->response
            ->json($coverage->publicFields())
            ->withStatus($coverage->isReady ? 200 : 503)
            ->withHeader('Cache-Control', 'no-store');
    }

    public function metrics(): object
    {
        return $this->response->raw(Metrics::prometheus())->withHeader(
            'Content-Type',
            'text/plain; version=0.0.4; charset=utf-8',
        );
    }
}
