<?php

declare(strict_types=1);

namespace Preheat\Symfony;

use Symfony\Component\Cache\Marshaller\DefaultMarshaller;
use Symfony\Component\Cache\Marshaller\DeflateMarshaller;
use Symfony\Component\DependencyInjection\ChildDefinition;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Exception\InvalidArgumentException;
use Symfony\Component\DependencyInjection\Reference;

/**
 * Takes over what `framework.cache` says about Redis: the default provider, each pool's own, and the marshaller.
 * It leaves each of our pools with the arguments of Pools::adapter().
 *
 * @internal
 */
final class ProviderPass implements CompilerPassInterface
{
    /** A parameter that hands the bundle's settings to this pass. */
    public const SETTINGS = 'preheat.provider_settings';
    private const MARSHALLER = 'cache.default_marshaller';
    /** Symfony's defaults. The first that an application has changed is its default provider. */
    private const DEFAULTS = [
        'default_redis_provider' => 'redis://localhost',
        'default_valkey_provider' => 'valkey://localhost',
    ];

    /** Whether it is built on our adapter, directly or through other pools. */
    public static function isOurs(ContainerBuilder $container, mixed $definition): bool
    {
        $parent = $definition instanceof ChildDefinition ? $definition->getParent() : '';
        return (
            $parent === PreheatExtension::ADAPTER
            || $container->has($parent) && self::isOurs($container, $container->findDefinition($parent))
        );
    }

    public function process(ContainerBuilder $container): void
    {
        /** @var array{hasDsn: bool, ignoresMarshaller: bool} $settings */
        $settings = $container->getParameter(self::SETTINGS);
        $container->getParameterBag()->remove(self::SETTINGS);
        if (!$settings['hasDsn']) {
            $this->offerDefaultProvider($container);
        }
        foreach (array_keys($container->findTaggedServiceIds('cache.pool')) as $id) {
            $pool = $container->getDefinition($id);
            // Only a chain starts with a list. A pool that is built on one, as cache.app may be, has no class yet.
            $first = $pool->getArguments()['index_0'] ?? $pool->getArguments()[0] ?? null;
            $members = is_array($first) ? $first : [$pool];
            foreach ($pool->isAbstract() ? [] : $members as $member) {
                if (!self::isOurs($container, $member)) {
                    continue;
                }
                if ($id === Substitute::POOL) {
                    throw new InvalidArgumentException("{$id} must name an adapter or pool that does not use preheat.");
                }
                $this->takeProvider($container, $id, $member);
                if (!$settings['ignoresMarshaller']) {
                    $this->checkMarshaller($container);
                }
            }
        }
    }

    private function offerDefaultProvider(ContainerBuilder $container): void
    {
        $call = [null, [self::DEFAULTS['default_redis_provider']]];
        foreach (array_reverse(self::DEFAULTS) as $setting => $default) {
            $connection = $container->has("cache.{$setting}")
                ? self::connection($container, "cache.{$setting}")
                : [$default];
            $call = ($connection[0] ?? null) === $default ? $call : [$setting, $connection];
        }
        $pools = $container->getDefinition('preheat.pools');
        $pools->replaceArgument(0, ['dsn' => '%env(default::REDIS_URL)%'] + $pools->getArgument(0));
        $pools->addMethodCall('setDefaultProvider', $call);
    }

    /** Symfony puts a pool's provider first, as a connection, and its other arguments after it. */
    private function takeProvider(ContainerBuilder $container, string $id, ChildDefinition $pool): void
    {
        $arguments = $pool->getArguments();
        $provider = $arguments['index_0'] ?? null;
        if (!$provider instanceof Reference) {
            return;
        }
        $connection = self::connection($container, (string) $provider) ?? throw new InvalidArgumentException(
            "The provider of the cache pool \"{$id}\" must be a DSN, or a service made by createConnection(). "
            . "preheat opens its own connections, so it cannot use \"{$provider}\".",
        );
        $pool->setArguments([]);
        $pool->replaceArgument(0, $arguments['index_1'] ?? '')->replaceArgument(1, $arguments['index_2'] ?? 0);
        $pool->replaceArgument(2, $connection);
    }

    /** @return ?array{mixed, mixed} The DSN and the options, if Symfony's createConnection() makes the service. */
    private static function connection(ContainerBuilder $container, string $id): ?array
    {
        $service = $container->findDefinition($id);
        [$factory, $arguments] = [$service->getFactory(), $service->getArguments()];
        $isKnown = is_array($factory) && $factory[1] === 'createConnection' && $service->getMethodCalls() === [];
        $dsn = $arguments[0] ?? $arguments['$dsn'] ?? null;
        return $isKnown && $dsn !== null ? [$dsn, $arguments[1] ?? $arguments['$options'] ?? []] : null;
    }

    /** The codec does the work of these two. Any other may be there to encrypt, and must not be dropped unseen. */
    private function checkMarshaller(ContainerBuilder $container): void
    {
        $own = $container->has(self::MARSHALLER) ? $container->findDefinition(self::MARSHALLER) : null;
        foreach ($container->getDefinitions() as $id => $service) {
            $isMarshaller = $service === $own || ($service->getDecoratedService()[0] ?? null) === self::MARSHALLER;
            $class = $service->getClass() ?? $id;
            if ($isMarshaller && !in_array($class, [DefaultMarshaller::class, DeflateMarshaller::class], true)) {
                throw new InvalidArgumentException(
                    self::MARSHALLER
                    . " is {$class}, but preheat encodes values itself, and does not encrypt them. "
                    . 'Set preheat.ignore_marshaller to true if its pools can do without.',
                );
            }
        }
    }
}
