<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Symfony\Component\DependencyInjection\ChildDefinition;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;

/**
 * Lets a pool that is built on a chain inherit the providers of the chain's preheat adapters.
 *
 * A chain lists each provider as the key of its adapter, and Symfony drops those keys once it has set the chain up.
 * It reads a provider in an adapter's own tag for each pool anew.
 *
 * @internal
 */
final class ChainPass implements CompilerPassInterface
{
    /** Just before Symfony's CachePoolPass. */
    public const PRIORITY = 33;

    public function process(ContainerBuilder $container): void
    {
        foreach (array_keys($container->findTaggedServiceIds('cache.pool')) as $id) {
            $pool = $container->getDefinition($id);
            $members = $pool->getArguments()[0] ?? null;
            if (is_array($members)) {
                $pool->replaceArgument(0, self::withTaggedProviders($container, $id, $members));
            }
        }
    }

    /**
     * @param array<string|int, mixed> $members
     * @return array<string|int, mixed>
     */
    private static function withTaggedProviders(ContainerBuilder $container, string $id, array $members): array
    {
        $listed = [];
        foreach ($members as $provider => $member) {
            $adapter = is_string($provider) && is_string($member) ? new ChildDefinition($member) : null;
            if ($adapter !== null && ProviderPass::isOurs($container, $adapter)) {
                $adapter->setAbstract(true)->addTag('cache.pool', ['provider' => $provider]);
                [$provider, $member] = [0, ".preheat.chained.{$id}." . count($listed)];
                $container->setDefinition($member, $adapter);
            }
            // This numbers the members that have no provider anew.
            $listed = [...$listed, ...[$provider => $member]];
        }
        return $listed;
    }
}
