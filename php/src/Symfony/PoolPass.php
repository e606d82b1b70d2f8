<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Preheat\Cache;
use Preheat\Config;
use Preheat\Console\Application;
use Preheat\Warmer;
use Symfony\Component\Cache\Adapter\TagAwareAdapter;
use Symfony\Component\DependencyInjection\Argument\ServiceClosureArgument;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Definition;
use Symfony\Component\DependencyInjection\Exception\InvalidArgumentException;
use Symfony\Component\DependencyInjection\Reference;

/**
 * Runs once Symfony has defined the pools.
 *
 * @internal
 */
final class PoolPass implements CompilerPassInterface
{
    /** A parameter that hands the trackers' ids to this pass. */
    public const TRACKERS = 'preheat.trackers';

    /** @return array{?string, bool} If it is a TagAwareAdapter, its pool's id, and whether its tags have another pool. */
    public static function wrappedBy(Definition $service): array
    {
        $arguments = $service->getClass() === TagAwareAdapter::class ? $service->getArguments() : [];
        $pool = $arguments[0] ?? null;
        return [
            $pool instanceof Reference ? (string) $pool : null,
            isset($arguments[1]) || isset($arguments['$tagsPool']),
        ];
    }

    public function process(ContainerBuilder $container): void
    {
        $this->unwrapTaggedPools($container);
        if ($this->isOurs($container, 'cache.app')) {
            $container->getDefinition('preheat.cache')->setArguments($this->arguments($container, 'cache.app'));
        }
        $this->addLoaders($container);
        $configs = $this->addConfigs($container);
        foreach (Application::COMMANDS as $class) {
            $container->getDefinition('preheat.command.' . $class::NAME)->setArgument(2, $configs);
        }
    }

    private function addLoaders(ContainerBuilder $container): void
    {
        $calls = [];
        foreach ($container->findTaggedServiceIds(PreheatExtension::LOADER_TAG, true) as $id => $tags) {
            foreach ($tags as $tag) {
                $user = "The cache loader {$id}";
                $pattern = $tag['pattern'] ?? throw new InvalidArgumentException("{$user} has no pattern.");
                $method = $tag['method'] ?? '__invoke';
                $class = $container->getReflectionClass($container->getDefinition($id)->getClass(), false);
                if ($class !== null && !($class->hasMethod($method) && $class->getMethod($method)->isPublic())) {
                    throw new InvalidArgumentException("{$user} has no public method {$method}().");
                }
                $namespace = $this->arguments($container, $tag['pool'] ?? 'cache.app', $user)[0];
                $service = new ServiceClosureArgument(new Reference($id));
                $calls[] = [
                    $namespace,
                    strtr((string) $pattern, ['%' => '%%']),
                    $service,
                    $method,
                    $tag['priority'] ?? 0,
                ];
            }
        }
        // Services have no order of their own. Of equal priorities, `product_*_reviews` goes before `product_*`.
        usort($calls, static fn(array $a, array $b): int => [$b[4], strlen($b[1])] <=> [$a[4], strlen($a[1])]);
        foreach ($calls as $call) {
            $container->getDefinition('preheat.pools')->addMethodCall('addLoader', $call);
        }
    }

    /**
     * Adds preheat.cache.POOL, preheat.warmer.POOL and, unless the application has, preheat.config.POOL.
     *
     * @return array<string, ServiceClosureArgument> The configs, by pool.
     */
    private function addConfigs(ContainerBuilder $container): array
    {
        /** @var array{default: ?string, pools: array<string, string>} $trackers */
        $trackers = $container->getParameter(self::TRACKERS);
        $container->getParameterBag()->remove(self::TRACKERS);
        foreach ($trackers['pools'] as $pool => $tracker) {
            $call = [$this->arguments($container, $pool, 'preheat.trackers')[0], new Reference($tracker)];
            $container->getDefinition('preheat.pools')->addMethodCall('setTracker', $call);
        }

        $configs = [];
        $pools = new Reference('preheat.pools');
        foreach ($container->findTaggedServiceIds('cache.pool') as $id => $tags) {
            if ($container->getDefinition($id)->isAbstract() || !$this->isOurs($container, $id)) {
                continue;
            }
            $pool = (string) ($tags[0]['name'] ?? $id);
            [$cache, $warmer, $config] = ["preheat.cache.{$pool}", "preheat.warmer.{$pool}", "preheat.config.{$pool}"];
            $container
                ->register($cache, Cache::class)
                ->setFactory([$pools, 'cache'])
                ->setArguments($this->arguments($container, $id));
            $container
                ->register($warmer, Warmer::class)
                ->setFactory([$pools, 'warmer'])
                ->setArguments([new Reference($cache)]);
            if ($pool === 'cache.app') {
                $config = Config::class;
            }
            if (!$container->has($config)) {
                $tracker = $trackers['pools'][$pool] ?? $trackers['default'];
                $tracker = $tracker === null ? null : new Reference($tracker);
                $container
                    ->register($config, Config::class)
                    ->setArguments([new Reference($cache), $tracker, new Reference($warmer)]);
            }
            $configs[$pool] = new ServiceClosureArgument(new Reference($config));
        }
        return $configs;
    }

    /** @return array{mixed, mixed, mixed} The pool's namespace, lifetime and provider. */
    private function arguments(ContainerBuilder $container, string $pool, string $user = ''): array
    {
        if (!$this->isOurs($container, $pool)) {
            $adapter = PreheatExtension::ADAPTER;
            throw new InvalidArgumentException("{$user} names \"{$pool}\", which is not a pool of {$adapter}.");
        }
        $arguments = $container->findDefinition($pool)->getArguments();
        return [$arguments['index_0'], $arguments['index_1'] ?? 0, $arguments['index_2'] ?? null];
    }

    /** Symfony adds tags by wrapping a pool, and the wrapper's get() would bypass the lease. Ours need none. */
    private function unwrapTaggedPools(ContainerBuilder $container): void
    {
        foreach ($container->getDefinitions() as $id => $wrapper) {
            [$pool, $hasTagPool] = self::wrappedBy($wrapper);
            // With a separate pool for the tags, the application has asked for Symfony's own scheme.
            if ($pool !== null && !$hasTagPool && $this->isOurs($container, $pool)) {
                foreach ($wrapper->getTag('cache.taggable') as $attributes) {
                    $container->findDefinition($pool)->addTag('cache.taggable', $attributes);
                }
                $container->setAlias($id, $pool)->setPublic($wrapper->isPublic());
            }
        }
    }

    private function isOurs(ContainerBuilder $container, string $id): bool
    {
        return $container->has($id) && ProviderPass::isOurs($container, $container->findDefinition($id));
    }
}
