<?php

declare(strict_types=1);

namespace Preheat\Hyperf;

use Closure;
use Hyperf\Context\Context;
use Hyperf\Di\Aop\AbstractAspect;
use Hyperf\Di\Aop\ProceedingJoinPoint;
use Preheat\Cache;
use Preheat\TimeoutException;
use ValueError;

/** Carries out #[Remember]. */
final class RememberAspect extends AbstractAspect
{
    public array $annotations = [Remember::class];

    public function __construct(
        private readonly Cache $cache,
    ) {}

    /**
     * What the method returns for the key when $call reaches it, past the cache. The caller holds the key's lease.
     * It is taken here, as a request would store it, because an outer aspect may change what $call returns.
     *
     * @internal
     */
    public static function uncached(string $key, Closure $call): mixed
    {
        $results = [];
        $outer = Context::get(self::class);
        Context::set(self::class, [
            $key,
            static function (mixed $result) use (&$results): void {
                $results[] = $result;
            },
        ]);
        try {
            $call();
        } finally {
            Context::set(self::class, $outer);
        }
        return $results === []
            ? throw new ValueError('another aspect kept the call from reaching #[Remember]')
            : $results[0];
    }

    public function process(ProceedingJoinPoint $proceedingJoinPoint): mixed
    {
        /** @var Remember $remember */
        $remember = $proceedingJoinPoint->getAnnotationMetadata()->method[Remember::class];
        /** @var array<string, mixed> $arguments */
        $arguments = $proceedingJoinPoint->arguments['keys'];
        $key = $remember->key($arguments);
        [$leasedKey, $report] = Context::get(self::class) ?? [null, null];
        if ($key === $leasedKey) {
            Context::set(self::class, null);
            $report($result = $proceedingJoinPoint->process());
            return $result;
        }
        $isStarted = false;
        $loader = static function () use ($proceedingJoinPoint, &$isStarted): mixed {
            $isStarted = true;
            return $proceedingJoinPoint->process();
        };
        try {
            return $this->cache->remember($key, $remember->ttl, $loader, $remember->tags($arguments));
        } catch (TimeoutException $timeout) {
            // #[Cacheable] would have run the method. Storing is left to the caller with the lease.
            return $isStarted ? throw $timeout : $proceedingJoinPoint->process();
        }
    }
}
