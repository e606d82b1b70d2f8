<?php

declare(strict_types=1);

/**
 * Which Rust modules use which, apart from tests. A module is its path, such as `crate::cache::store`.
 *
 * A name that a `mod.rs` re-exports counts for the file that defines it.
 */
final class ImportGraph
{
    /** @var array<string, list<string>> The paths that each module names in its code and its private `use`s. */
    private array $named = [];

    /** @var array<string, list<string>> The paths in all the `use`s of each module. */
    private array $imported = [];

    /** @param array<string, string> $sources The code of each module. */
    public function __construct(
        private readonly array $sources,
    ) {
        foreach ($sources as $module => $source) {
            $code = preg_replace('~//.*~', '', explode("#[cfg(test)]\nmod tests {", $source)[0]);
            $use = '~(pub(?:\([^)]*\))? )?\buse ([^;]+);~';
            preg_match_all('~(?<![\w:$])[a-z_]+(?:::\w+)+~', preg_replace($use, '', $code), $inline);
            $this->named[$module] = $this->resolve($module, $inline[0]);
            $this->imported[$module] = [];
            preg_match_all($use, $code, $uses, PREG_SET_ORDER);
            foreach ($uses as [, $visibility, $tree]) {
                $paths = $this->resolve($module, self::flatten($tree));
                array_push($this->imported[$module], ...$paths);
                array_push($this->named[$module], ...$visibility === '' ? $paths : []);
            }
        }
    }

    public static function of(string $folder): self
    {
        $sources = [];
        foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($folder)) as $path => $_) {
            $file = substr($path, strlen($folder));
            if (str_ends_with($file, '.rs') && preg_match('~/test(s|ing)\b|^/lib\.rs~', $file) === 0) {
                $module = str_replace('/', '::', preg_replace('~(/mod)?\.rs$~', '', $file));
                $sources["crate{$module}"] = file_get_contents($path);
            }
        }
        return new self($sources);
    }

    /** @return array<string, array<string, array<string, true>>> For each folder, which of its members use which. */
    public function byFolder(): array
    {
        $folders = [];
        foreach ($this->named as $module => $paths) {
            foreach (array_filter(array_map($this->owner(...), $paths)) as $owner) {
                [$from, $to] = [explode('::', $module), explode('::', $owner)];
                $depth = array_key_first(array_diff_assoc($from, $to) ?: array_diff_assoc($to, $from));
                if ($depth !== null) {
                    $folder = implode('::', array_slice($from, 0, $depth));
                    $folders[$folder][$from[$depth] ?? 'mod'][$to[$depth] ?? 'mod'] = true;
                }
            }
        }
        return $folders;
    }

    /** @return list<string> One cycle for each member that is part of any. */
    public function cycles(): array
    {
        $cycles = [];
        foreach ($this->byFolder() as $folder => $uses) {
            foreach (array_keys($uses) as $start) {
                [$routes, $queue] = [[], [[$start]]];
                while ($queue !== []) {
                    $route = array_shift($queue);
                    foreach (array_keys(array_diff_key($uses[end($route)] ?? [], $routes)) as $next) {
                        $routes[$next] = [...$route, $next];
                        $queue[] = $routes[$next];
                    }
                }
                if (isset($routes[$start])) {
                    $cycles[] = "{$folder}: " . implode(' -> ', $routes[$start]);
                }
            }
        }
        sort($cycles);
        return $cycles;
    }

    /** @return list<string> */
    private static function flatten(string $tree): array
    {
        $tree = preg_replace(['~ as \w+~', '~\s+~'], '', $tree);
        do {
            $tree = preg_replace_callback(
                '~([\w:]*)\{([^{}]*?),?\}~',
                static fn(array $group): string => $group[1] . str_replace(',', ",{$group[1]}", $group[2]),
                $tree,
                count: $groups,
            );
        } while ($groups > 0);
        return explode(',', $tree);
    }

    /**
     * @param list<string> $paths
     * @return list<string> Those that lead into the crate, in full.
     */
    private function resolve(string $module, array $paths): array
    {
        $resolved = [];
        foreach ($paths as $path) {
            $first = explode('::', $path)[0];
            if ($first === 'crate') {
                $resolved[] = $path;
            } elseif ($first === 'super' || $first === 'self' || isset($this->sources["{$module}::{$first}"])) {
                $path = str_replace('::self', '', "{$module}::{$path}");
                do {
                    $path = preg_replace('~::\w+::super\b~', '', $path, 1, $steps);
                } while ($steps > 0);
                $resolved[] = $path;
            }
        }
        return $resolved;
    }

    /** The module that defines what `$path` names. Null for the macros at the crate's root. */
    private function owner(string $path): ?string
    {
        [$parts, $name] = [explode('::', $path), null];
        while ($parts !== [] && !isset($this->sources[implode('::', $parts)])) {
            $name = array_pop($parts);
        }
        $module = implode('::', $parts);
        foreach ($name === null ? [] : $this->imported[$module] ?? [] as $import) {
            if ($import !== "{$module}::{$name}" && preg_match("~^{$module}::.*\\b{$name}$~", $import) === 1) {
                return $this->owner($import);
            }
        }
        return $module === '' ? null : $module;
    }
}
