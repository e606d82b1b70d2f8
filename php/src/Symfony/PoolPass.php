<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Symfony\Component\Cache\Adapter\TagAwareAdapter;
use Symfony\Component\DependencyInjection\ChildDefinition;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Reference;

/**
 * Runs once Symfony has defined the pools.
 *
 * @internal
 */
final class PoolPass implements CompilerPassInterface
{
    public function process(ContainerBuilder $container): void
    {
        $this->unwrapTaggedPools($container);
        if ($this->isOurs($container, 'cache.app')) {
            $arguments = $container->findDefinition('cache.app')->getArguments();
            $container
                ->getDefinition('preheat.cache')
                ->setArguments([$arguments['index_0'], $arguments['index_1'] ?? 0]);
        }
    }

    /** Symfony adds tags by wrapping a pool, and the wrapper's get() would bypass the lease. Ours need none. */
    private function unwrapTaggedPools(ContainerBuilder $container): void
    {
        foreach ($container->getDefinitions() as $id => $wrapper) {
            [$pool, $tagPool] = $wrapper->getArguments() + [null, null];
            // With a separate pool for the tags, the application has asked for Symfony's own scheme.
            $isPlain = $wrapper->getClass() === TagAwareAdapter::class && $tagPool === null;
            if ($isPlain && $pool instanceof Reference && $this->isOurs($container, (string) $pool)) {
                foreach ($wrapper->getTag('cache.taggable') as $attributes) {
                    $container->findDefinition((string) $pool)->addTag('cache.taggable', $attributes);
                }
                $container->setAlias($id, (string) $pool)->setPublic($wrapper->isPublic());
            }
        }
    }

    private function isOurs(ContainerBuilder $container, string $id): bool
    {
        $definition = $container->has($id) ? $container->findDefinition($id) : null;
        $parent = $definition instanceof ChildDefinition ? $definition->getParent() : null;
        return $parent !== null && ($parent === PreheatExtension::ADAPTER || $this->isOurs($container, $parent));
    }
}
