<?php

declare(strict_types=1);

namespace Preheat\Console;

/** Escapes keys and other untrusted bytes for output. */
final class Text
{
    /** Well-formed UTF-8 beyond ASCII, less the C1 controls and the marks that reorder or break a line. */
    private const PRINTABLE = <<<'REGEX'
        (?!\xC2[\x80-\x9F]|\xE2\x80[\x8E\x8F\xA8-\xAE]|\xE2\x81[\xA6-\xA9])
        (?:[\xC2-\xDF]|\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF][\x80-\xBF]|\xED[\x80-\x9F]
          |(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF])[\x80-\xBF]
        REGEX;

    /** Writes control characters, tabs and line ends among them, and bytes that are not UTF-8 as \xNN. */
    public static function safe(string $bytes): string
    {
        return (string) preg_replace_callback(
            '/' . self::PRINTABLE . '(*SKIP)(*FAIL)|[^\x20-\x7E]/x',
            static fn(array $match): string => sprintf('\x%02X', ord($match[0])),
            $bytes,
        );
    }

    /** One line of ASCII. A string that is not UTF-8 goes through safe(), and INF and NAN are null. */
    public static function json(mixed $data): string
    {
        return json_encode(self::encodable($data), JSON_UNESCAPED_SLASHES | JSON_THROW_ON_ERROR);
    }

    private static function encodable(mixed $data): mixed
    {
        return match (true) {
            is_string($data) => preg_match('//u', $data) === 1 ? $data : self::safe($data),
            is_float($data) => is_finite($data) ? $data : null,
            is_array($data) => array_combine(
                array_map(static fn(string|int $key): string => (string) self::encodable($key), array_keys($data)),
                array_map(self::encodable(...), $data),
            ),
            $data instanceof \UnitEnum => $data->name,
            $data instanceof \JsonSerializable => self::encodable($data->jsonSerialize()),
            is_object($data) => (object) self::encodable(get_object_vars($data)),
            default => $data,
        };
    }
}
