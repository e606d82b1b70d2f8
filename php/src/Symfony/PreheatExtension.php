<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Preheat\Cache;
use Preheat\Config;
use Preheat\Console\Application;
use Preheat\Symfony\Switching\SwitchPass;
use Preheat\Warmer;
use ReflectionClass;
use ReflectionMethod;
use Symfony\Component\DependencyInjection\Argument\ServiceClosureArgument;
use Symfony\Component\DependencyInjection\ChildDefinition;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Extension\Extension;
use Symfony\Component\DependencyInjection\Reference;

/** The bundle's services. */
final class PreheatExtension extends Extension
{
    public const ADAPTER = 'cache.adapter.preheat';
    public const LOADER_TAG = 'preheat.loader';

    public function load(array $configs, ContainerBuilder $container): void
    {
        $config = $this->processConfiguration(new Configuration(), $configs);
        $tracker = $config['tracker'] === null ? null : new Reference($config['tracker']);
        $appTracker = isset($config['trackers']['cache.app'])
            ? new Reference($config['trackers']['cache.app'])
            : $tracker;
        $options = ['dsn' => $config['dsn'], 'prefix' => $config['prefix'], 'tracker' => $tracker];
        foreach (array_keys(array_intersect_key($config['options'], $options)) as $name) {
            // Not a refusal, because such settings have always been accepted.
            trigger_error("preheat.options.{$name} has no effect. Set preheat.{$name}.", E_USER_DEPRECATED);
        }
        $options += $config['options'];
        $container->register('preheat.pools', Pools::class)->setArguments([$options, $config['warmer']]);
        $hasDsn = array_filter($configs, static fn(?array $given): bool => array_key_exists('dsn', $given ?? []))
        !== [];
        $settings = ['hasDsn' => $hasDsn, 'ignoresMarshaller' => $config['ignore_marshaller']];
        $container->setParameter(ProviderPass::SETTINGS, $settings);
        $container->setParameter(SwitchPass::SETTING, $config['switch'] ?? null);

        $substitute = null;
        if ($config['without_extension'] !== null) {
            $pool = new ChildDefinition($config['without_extension']);
            $container->setDefinition(Substitute::POOL, $pool)->addTag('cache.pool');
            $substitute = new ServiceClosureArgument(new Reference(Substitute::POOL));
        }
        $container
            ->register('preheat.adapters', Substitute::class)
            ->setArguments([new ServiceClosureArgument(new Reference('preheat.pools')), $substitute]);

        // Symfony puts each pool's namespace and lifetime in place of these arguments, and ProviderPass its provider.
        $container
            ->register(self::ADAPTER, Adapter::class)
            ->setAbstract(true)
            ->setFactory([new Reference('preheat.adapters'), 'adapter'])
            ->setArguments(['', 0, null])
            ->addMethodCall('setLogger', [new Reference('logger', ContainerBuilder::IGNORE_ON_INVALID_REFERENCE)])
            ->addTag('cache.pool', ['clearer' => 'cache.default_clearer', 'reset' => 'reset'])
            ->addTag('monolog.logger', ['channel' => 'cache']);

        // PoolPass points this at the keys of cache.app, if that is one of ours.
        $container
            ->register('preheat.cache', Cache::class)
            ->setFactory([new Reference('preheat.pools'), 'cache'])
            ->setArguments(['default', 0]);
        $container->setAlias(Cache::class, 'preheat.cache');
        // Symfony 8 takes an id for the class only if that exists, which without the extension it does not.
        $container
            ->register(Warmer::class, Warmer::class)
            ->setFactory([new Reference('preheat.pools'), 'warmer'])
            ->setArguments([new Reference(Cache::class)]);
        $container
            ->register(Config::class)
            ->setArguments([new Reference(Cache::class), $appTracker, new Reference(Warmer::class)]);
        $container->setParameter(PoolPass::TRACKERS, ['default' => $config['tracker'], 'pools' => $config['trackers']]);

        $default = new ServiceClosureArgument(new Reference(Config::class));
        foreach (Application::COMMANDS as $class) {
            $container->register($class)->setArguments([$default, 'preheat:']);
            $container
                ->register('preheat.command.' . $class::NAME, PoolCommand::class)
                ->setArguments([$class, $default])
                ->addTag('console.command', ['command' => 'preheat:' . $class::NAME]);
        }

        // Symfony reads the type of $target, to learn where the attribute may be.
        // @mago-expect analysis:invalid-argument
        $container->registerAttributeForAutoconfiguration(AsCacheLoader::class, static function (
            ChildDefinition $service,
            AsCacheLoader $loader,
            ReflectionClass|ReflectionMethod $target,
        ): void {
            $method = $target instanceof ReflectionMethod ? $target->name : '__invoke';
            $service->addTag(self::LOADER_TAG, get_object_vars($loader) + ['method' => $method]);
        });
    }
}
