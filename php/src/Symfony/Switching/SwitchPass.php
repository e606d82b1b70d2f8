<?php

declare(strict_types=1);

namespace Preheat\Symfony\Switching;

use Preheat\Symfony\Adapter;
use Preheat\Symfony\PoolPass;
use Preheat\Symfony\PreheatExtension;
use Symfony\Component\Cache\Adapter\RedisAdapter;
use Symfony\Component\Cache\Adapter\RedisTagAwareAdapter;
use Symfony\Component\Cache\DependencyInjection\CachePoolPass;
use Symfony\Component\DependencyInjection\ChildDefinition;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Definition;
use Symfony\Component\DependencyInjection\Exception\InvalidArgumentException;
use Symfony\Component\DependencyInjection\Reference;
use Symfony\Component\HttpKernel\CacheClearer\Psr6CacheClearer;

/**
 * Carries out `preheat.switch`: pairs each Redis pool with the preheat pool that will take its place.
 *
 * @internal
 */
final class SwitchPass implements CompilerPassInterface
{
    /** Just before Symfony's pass that sets up the pools. */
    public const PRIORITY = 33;
    /** A parameter that hands the setting to this pass. */
    public const SETTING = 'preheat.switch';
    /** What `cache:pool:clear` is given to empty the second of each pair. */
    private const CLEARER = 'preheat.switch.second';

    public function process(ContainerBuilder $container): void
    {
        /** @var ?array{first: string, pools: list<string>} $setting */
        $setting = $container->getParameter(self::SETTING);
        $container->getParameterBag()->remove(self::SETTING);
        if ($setting === null) {
            return;
        }
        // A local level could answer with a value that is a second old, and its copy would last.
        $factory = $container->getDefinition('preheat.pools');
        $factory->replaceArgument(0, ['local' => false] + $factory->getArgument(0));

        $seconds = [];
        foreach ($this->pools($container, $setting['pools']) as $id => $ancestry) {
            $preheat = "preheat.switch.{$id}.preheat";
            $container->setDefinition($preheat, $this->successor($container, $id, $ancestry));
            foreach ([$id, ...$this->wrappers($container, $id)] as $service) {
                $pair = [new Reference("preheat.switch.{$service}.inner"), new Reference($preheat)];
                $pair = $setting['first'] === 'redis' ? $pair : array_reverse($pair);
                $container
                    ->register("preheat.switch.{$service}", SwitchAdapter::class)
                    ->setDecoratedService($service)
                    ->setArguments($pair);
                $seconds[$id] ??= $pair[1];
            }
        }
        $container->register(self::CLEARER, Psr6CacheClearer::class)->setArguments([$seconds])->setPublic(true);
    }

    /**
     * @param list<string> $names
     * @return array<string, array<string, Definition>> These pools and those built on them, each with its parents.
     */
    private function pools(ContainerBuilder $container, array $names): array
    {
        $all = [];
        foreach (array_keys($container->findTaggedServiceIds('cache.pool')) as $id) {
            if (!$container->getDefinition($id)->isAbstract()) {
                $all[$id] = $this->ancestry($container, $id);
            }
        }
        $pools = [];
        foreach ($names as $name) {
            $id = isset($all[$name]) ? $name : ".{$name}.inner";
            $root = array_key_last($all[$id] ?? []);
            $class = $root === null ? null : $container->findDefinition($root)->getClass();
            if (!in_array($class, [RedisAdapter::class, RedisTagAwareAdapter::class], true)) {
                throw new InvalidArgumentException("preheat.switch names \"{$name}\", which is not a Redis pool.");
            }
            $pools += array_filter($all, static fn(array $ancestry): bool => isset($ancestry[$id]));
        }
        return $pools;
    }

    /** @return array<string, Definition> */
    private function ancestry(ContainerBuilder $container, string $id): array
    {
        $pool = $container->findDefinition($id);
        return (
            [$id => $pool] + ($pool instanceof ChildDefinition ? $this->ancestry($container, $pool->getParent()) : [])
        );
    }

    /**
     * Symfony's tags wrap the Redis pool alone, and are paired with preheat's own.
     *
     * @return list<string>
     */
    private function wrappers(ContainerBuilder $container, string $id): array
    {
        $wrappers = [];
        foreach ($container->getDefinitions() as $service => $wrapper) {
            [$pool, $hasTagPool] = PoolPass::wrappedBy($wrapper);
            if ($pool !== $id) {
                continue;
            }
            if ($hasTagPool) {
                throw new InvalidArgumentException(
                    "preheat.switch cannot serve \"{$service}\", whose tags have a pool of their own.",
                );
            }
            $wrapper->setArguments([new Reference("preheat.switch.{$id}.inner"), null, 0]);
            $wrappers[] = $service;
        }
        return $wrappers;
    }

    /**
     * The pool as it will be once its adapter is preheat's.
     *
     * @param array<string, Definition> $ancestry It ends with the Redis adapter.
     */
    private function successor(ContainerBuilder $container, string $id, array $ancestry): Definition
    {
        $tag = [];
        foreach (array_slice($ancestry, 0, -1) as $definition) {
            $tag += $definition->getTag('cache.pool')[0] ?? [];
        }
        if (isset($tag['early_expiration_message_bus'])) {
            // Its messages name the pool's service, and that must be the adapter which sent them.
            throw new InvalidArgumentException(
                "preheat.switch cannot serve \"{$id}\", which has an early_expiration_message_bus.",
            );
        }
        // A namespace depends on the adapter's class, by a hash that differs between versions, so Symfony is asked.
        $trial = new ContainerBuilder(clone $container->getParameterBag());
        $naming = array_intersect_key($tag, ['name' => true, 'namespace' => true]);
        $pool = $trial->register($id, Adapter::class)->setArguments([''])->addTag('cache.pool', $naming);
        (new CachePoolPass())->process($trial);

        $kept = array_intersect_key($tag, ['provider' => true, 'default_lifetime' => true]);
        $successor = new ChildDefinition(PreheatExtension::ADAPTER);
        return $successor->addTag('cache.pool', ['namespace' => $pool->getArgument(0)] + $kept);
    }
}
