<?php

declare(strict_types=1);

/** A server's data as commands, one a line and quoted as redis-cli reads them. Any version of Redis can run them. */
final class RedisScript
{
    /** Strings with a longer run of NULs, such as bitmaps, are written in pieces. */
    private const MOST_NULS = 64;

    /**
     * A key's TTL is kept as the time that it had left, so it is as far from expiry whenever it is loaded.
     *
     * @param list<string> $keys
     * @return list<list<string|int>>
     */
    public static function capture(RedisServer $redis, array $keys): array
    {
        sort($keys);
        $commands = [];
        foreach ($keys as $key) {
            array_push($commands, ...match ($redis->call('TYPE', $key)) {
                'string' => self::string($key, $redis->call('GET', $key)),
                'hash' => self::pairs('HSET', $key, $redis->call('HGETALL', $key)),
                'zset' => self::pairs(
                    'ZADD',
                    $key,
                    array_reverse($redis->call('ZREVRANGE', $key, 0, -1, 'WITHSCORES')),
                ),
                'list' => [['RPUSH', $key, ...$redis->call('LRANGE', $key, 0, -1)]],
                'stream' => self::stream($redis, $key),
            });
            $left = $redis->call('PTTL', $key);
            if ($left > 0) {
                $commands[] = ['PEXPIRE', $key, $left];
            }
        }
        return $commands;
    }

    /** @param list<list<string|int>> $commands */
    public static function format(array $commands): string
    {
        $line = static fn(array $words): string => implode(' ', array_map(self::quote(...), $words)) . "\n";
        return implode('', array_map($line, $commands));
    }

    /** @return list<list<string>> */
    public static function parse(string $script): array
    {
        $commands = [];
        foreach (explode("\n", trim($script)) as $line) {
            preg_match_all('/(?|"((?:[^"\\\\]++|\\\\.)*+)"|(\S+))/', $line, $words);
            $commands[] = array_map(stripcslashes(...), $words[1]);
        }
        return $commands;
    }

    /** The kind of the value in a cache entry. The entry's layout is version 1's. */
    public static function kindOf(string $entry): string
    {
        same("\xC1\x01", substr($entry, 0, 2), "the entry's version");
        $flags = ord($entry[2]);
        $at = 9 + ($flags & 1 ? 6 : 0) + ($flags & 2 ? 6 : 0);
        return $entry[$flags & 4 ? $at + 6 + unpack('V', $entry, $at)[1] : $at];
    }

    private static function quote(string|int $word): string
    {
        if (preg_match('/^[\w:{}.*#%+-]+$/D', (string) $word)) {
            return (string) $word;
        }
        $hex = static fn(array $match): string => '\x' . bin2hex($match[0]);
        return '"' . preg_replace_callback('/[^ -~]/', $hex, addcslashes($word, '"\\')) . '"';
    }

    private static function string(string $key, string $bytes): array
    {
        // The last byte stays, to give the string its length.
        $gap = '/\x00{' . self::MOST_NULS . ',}(?=.)/s';
        $commands = [];
        foreach (preg_split($gap, $bytes, flags: PREG_SPLIT_OFFSET_CAPTURE) as [$piece, $offset]) {
            $commands[] = $offset === 0 ? ['SET', $key, $piece] : ['SETRANGE', $key, $offset, $piece];
        }
        return $commands;
    }

    private static function pairs(string $command, string $key, array $words): array
    {
        return array_map(static fn(array $pair): array => [$command, $key, ...$pair], array_chunk($words, 2));
    }

    private static function stream(RedisServer $redis, string $key): array
    {
        $byName = static fn(array $words): array => array_column(array_chunk($words, 2), 1, 0);
        // Makes the stream even if it has no entries.
        $commands = [['XADD', $key, 'MAXLEN', 0, '0-1', '', '']];
        foreach ($redis->call('XRANGE', $key, '-', '+') as [$id, $fields]) {
            $commands[] = ['XADD', $key, $id, ...$fields];
        }
        $lastId = $byName($redis->call('XINFO', 'STREAM', $key))['last-generated-id'];
        if ($lastId !== '0-0') {
            $commands[] = ['XSETID', $key, $lastId];
        }
        foreach (array_map($byName, $redis->call('XINFO', 'GROUPS', $key)) as $group) {
            $commands[] = ['XGROUP', 'CREATE', $key, $group['name'], $group['last-delivered-id']];
            foreach ($redis->call('XPENDING', $key, $group['name'], '-', '+', 1000) as [
                $id,
                $consumer,
                $idle,
                $tries,
            ]) {
                $claim = ['XCLAIM', $key, $group['name'], $consumer, 0, $id];
                $commands[] = [...$claim, 'IDLE', $idle, 'RETRYCOUNT', $tries, 'FORCE', 'JUSTID'];
            }
        }
        return $commands;
    }
}
