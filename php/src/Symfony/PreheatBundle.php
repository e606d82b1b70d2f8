<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Preheat\Symfony\Switching\SwitchPass;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Extension\ExtensionInterface;
use Symfony\Component\HttpKernel\Bundle\Bundle;

/** Adds the adapter `cache.adapter.preheat` and the commands. */
final class PreheatBundle extends Bundle
{
    public function getContainerExtension(): ExtensionInterface
    {
        return new PreheatExtension();
    }

    public function build(ContainerBuilder $container): void
    {
        $container->addCompilerPass(new SwitchPass(), priority: SwitchPass::PRIORITY);
        $container->addCompilerPass(new ChainPass(), priority: ChainPass::PRIORITY);
        $container->addCompilerPass(new ProviderPass());
        $container->addCompilerPass(new PoolPass());
    }
}
