<?php

declare(strict_types=1);

namespace Preheat\Telemetry;

use Preheat\Console\Text;
use Preheat\WarmReport;

/** @internal The attributes of a span or a log record: bounded, and always valid UTF-8. */
final class Attributes
{
    private const LONGEST_KEY = 200;

    /** @return array<string, string|int> */
    public static function of(array $details, bool $withKey): array
    {
        $key = $withKey ? $details['keys'][0] ?? null : null;
        $attributes = [
            'address' => $details['address'],
            'prefix' => Text::safe($details['prefix']),
            'key' => $key === null ? null : Text::safe(substr($key, 0, self::LONGEST_KEY)),
            'key_count' => isset($details['keys']) ? count($details['keys']) : $details['count'],
        ];
        return array_filter($attributes, static fn(mixed $value): bool => $value !== null);
    }

    /** @return array<int> The counts, by name. */
    public static function ofReport(?WarmReport $report): array
    {
        return $report === null ? [] : array_filter(get_object_vars($report), is_int(...));
    }
}
