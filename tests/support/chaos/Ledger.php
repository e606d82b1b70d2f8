<?php

declare(strict_types=1);

/**
 * The chaos run's database, and its record of what each write was told. A row's version is the
 * length of a file that only grows, so a writer that is killed leaves nothing half done.
 */
final class Ledger
{
    /** The host of a write that another client made. */
    public const FOREIGN = -1;

    public function version(string $key): int
    {
        return marks("row {$key}");
    }

    /** Changes the row, and returns a version that it has now reached. */
    public function change(string $key): int
    {
        mark("row {$key}");
        return $this->version($key);
    }

    public function row(string $key, ?int $version = null): array
    {
        $version ??= $this->version($key);
        $word = md5("{$key} {$version}");
        return ['key' => $key, 'version' => $version, 'body' => str_repeat($word, 1 << (hexdec($word[0]) % 10))];
    }

    /** Odd while a failover may lose writes that Redis acknowledged. No cache can mend those. */
    public function era(): int
    {
        return marks('era');
    }

    public function whileWritesMayBeLost(Closure $failOver): void
    {
        mark('era');
        $failOver();
        mark('era');
    }

    /** Redis confirmed a write that began in `$era`, so it binds every host. */
    public function confirm(string $key, int $version, int $host, int $era): void
    {
        $this->promise($key, $version, $host, $era, everywhere: true);
    }

    /** A write that may have failed binds its own host now, and the others once it has been replayed. */
    public function defer(string $key, int $version, int $host, int $era): void
    {
        $this->promise($key, $version, $host, $era, everywhere: false);
        file_put_contents(scratch("deferred-{$host}"), "{$key} {$version} {$era}\n", FILE_APPEND);
    }

    /** @param Closure(): bool $isReplayed whether the host's replay queue is empty */
    public function confirmDeferred(int $host, Closure $isReplayed): void
    {
        $done = (int) @file_get_contents(scratch("deferred-{$host}.done"));
        $deferred = (string) @file_get_contents(scratch("deferred-{$host}"), offset: $done);
        if (!str_ends_with($deferred, "\n") || !$isReplayed()) {
            return;
        }
        foreach (explode("\n", rtrim($deferred)) as $line) {
            [$key, $version, $era] = explode(' ', $line);
            $this->confirm($key, (int) $version, $host, (int) $era);
        }
        file_put_contents(scratch("deferred-{$host}.done"), (string) ($done + strlen($deferred)));
    }

    /**
     * What is wrong with a value that a read on `$host` returned, if anything.
     *
     * @param float $bound how long another host's write may go unseen
     */
    public function judge(string $key, mixed $value, int $host, float $began, float $bound): ?string
    {
        $version = is_array($value) ? $value['version'] ?? null : null;
        if (!is_int($version) || $version > $this->version($key) || $value !== $this->row($key, $version)) {
            return "{$key} was torn, or another key's: " . substr(shown($value), 0, 200);
        }
        foreach ($version === $this->version($key) ? [] : $this->promises($key) as $promise) {
            [$promised, $writer, $era, $everywhere, $at] = $promise;
            $isBinding = $everywhere || $writer === $host && $era === $this->era();
            if ($isBinding && $promised > $version && $began > ($at + ($writer === $host ? 0 : $bound))) {
                $how = $everywhere ? 'invalidated it' : 'invalidated it locally';
                $late = round($began - $at, 4);
                return "{$key} was at version {$version}, {$late} s after host {$writer} {$how} for version {$promised}";
            }
        }
        return null;
    }

    private function promise(string $key, int $version, int $host, int $era, bool $everywhere): void
    {
        if (($era % 2) === 0 && $era === $this->era()) {
            $line = json_encode([$version, $host, $era, $everywhere, now()]);
            file_put_contents(scratch("promises-{$key}"), "{$line}\n", FILE_APPEND);
        }
    }

    private function promises(string $key): array
    {
        return array_filter(array_map(json_decode(...), @file(scratch("promises-{$key}")) ?: []));
    }
}
