<?php

declare(strict_types=1);

namespace Preheat\Monitor;

/** @internal What Redis refuses of the commands and keys that each feature needs. */
final class PermissionChecks
{
    /**
     * @param array $refusals One row for each feature that lacks anything, or the error that ended the check.
     * @return iterable<int, Finding>
     */
    public static function run(array $refusals): iterable
    {
        if (isset($refusals['error'])) {
            yield Finding::warning('permissions', "not checked: {$refusals['error']}", 'Mend the connection first.');
            return;
        }
        if ($refusals === []) {
            yield Finding::ok('permissions', 'every command that preheat needs is allowed');
        }
        foreach (Figures::rows([['rows' => $refusals]], 'rows') as [
            'feature' => $feature,
            'commands' => $commands,
            'keys' => $keys,
        ]) {
            $cause = (string) array_values($commands + $keys)[0];
            $refused = implode(', ', array_keys($commands + $keys));
            $rules = array_map(
                static fn(int|string $name): string => '+' . strtolower((string) $name),
                array_keys($commands),
            );
            // The site may not use the others.
            yield ($feature === 'cache' ? Finding::failure(...) : Finding::warning(...))(
                'permissions',
                "Redis refuses {$refused}, for " . ($feature === 'cache' ? 'the cache' : $feature) . ": {$cause}",
                self::advice($cause, implode(' ', [...$rules, ...array_keys($keys)])),
            );
        }
    }

    private static function advice(string $cause, string $rules): string
    {
        return match (explode(' ', $cause)[0]) {
            'OOM',
            'READONLY',
            'MISCONF',
            'NOREPLICAS',
                => 'The server takes no writes from anyone just now. Mend the cause that it gives.',
            'MOVED' => 'This is one node of a cluster. Start the address with redis+cluster://.',
            default => "Allow {$rules}. `preheat doctor --acl` prints all the rules.",
        };
    }
}
