<?php

declare(strict_types=1);

/** The fixtures that tests/compatibility/record.php made with one release. */
final class Release
{
    public const FOLDER = __DIR__ . '/../../compatibility/releases';

    public function __construct(
        public readonly string $name,
    ) {}

    /** @return list<self> */
    public static function all(): array
    {
        $folders = glob(self::FOLDER . '/*', GLOB_ONLYDIR);
        check($folders !== [], 'a release has been recorded');
        return array_map(static fn(string $folder): self => new self(basename($folder)), $folders);
    }

    /** @return list<self> those that recorded a file which the first release lacks */
    public static function with(string $file): array
    {
        $releases = array_filter(self::all(), static fn(self $release): bool => file_exists($release->path($file)));
        check($releases !== [], "a release has recorded {$file}");
        return array_values($releases);
    }

    public function path(string $file): string
    {
        return self::FOLDER . "/{$this->name}/{$file}";
    }

    /** A new server that holds what the release stored for this topic. */
    public function redis(string $topic): RedisServer
    {
        $redis = RedisServer::start();
        foreach ($this->commands($topic) as $command) {
            $redis->call(...$command);
        }
        return $redis;
    }

    /** @return list<list<string>> */
    public function commands(string $topic): array
    {
        return RedisScript::parse(file_get_contents($this->path("{$topic}.redis")));
    }

    /** What a test cannot know beforehand, such as the ids and times of the recording. */
    public function facts(string $topic): array
    {
        return json_decode(file_get_contents($this->path('facts.json')), true, flags: JSON_THROW_ON_ERROR)[$topic];
    }
}
