<?php

declare(strict_types=1);

namespace Preheat\Monitor;

/**
 * Whether this command has the web server's shared memory. The same path can name two files, as in two containers.
 *
 * @internal
 */
final class SharingCheck
{
    private const ADVICE = 'Give both the same preheat.shm_path and build, on a tmpfs that both mount, or run the command beside the server.';

    /**
     * @param array $own This command's snapshot.
     * @param list<array>|null $hosts Those that publish their figures. Null for a cache with no address.
     * @return iterable<int, Finding>
     */
    public static function run(array $own, ?array $hosts): iterable
    {
        $file = $own['memory']['file'];
        if ($own['host']['web_server']) {
            yield Finding::ok('sharing', 'a web server uses this shared memory');
            return;
        }
        $servers = array_filter($hosts ?? [], static fn(array $host): bool => $host['host']['web_server'] ?? false);
        if ($servers !== []) {
            // A path on either side shows that they are meant to share.
            $isMeant = $file !== null || array_filter(array_column(array_column($servers, 'memory'), 'file')) !== [];
            $names = array_slice(array_unique(array_column(array_column($servers, 'host'), 'name')), 0, 3);
            yield ($isMeant ? Finding::failure(...) : Finding::warning(...))(
                'sharing',
                'the web server on ' . implode(', ', $names) . ' has shared memory that this command does not see',
                self::ADVICE,
            );
        } elseif ($file !== null && !self::hasBeenUsed($own)) {
            // With no address, what a command stores can reach the site in no other way.
            yield ($hosts === null ? Finding::failure(...) : Finding::warning(...))(
                'sharing',
                "no web server or other process has used {$file}",
                self::ADVICE,
            );
        }
    }

    /** A server such as Swoole runs in the CLI, and shows only by what its caches count. */
    private static function hasBeenUsed(array $own): bool
    {
        return (
            array_filter(
                array_column($own['caches'], 'counts'),
                static fn(array $counts): bool => array_sum($counts) > 0,
            ) !== []
        );
    }
}
