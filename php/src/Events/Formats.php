<?php

declare(strict_types=1);

namespace Preheat\Events;

use Generator;
use JsonException;
use Preheat\Events\Format\Canal;
use Preheat\Events\Format\Debezium;
use Preheat\Events\Format\Maxwell;
use Preheat\Events\Format\Simple;

/** Reads simple, canal, Debezium and Maxwell messages, and tells them apart by their fields. */
final class Formats
{
    public const LARGEST_MESSAGE = 16 << 20;

    private const MAX_DEPTH = 128;

    /**
     * Yields nothing for a message that changes nothing: a tombstone, a heartbeat, a snapshot's row.
     *
     * @return Generator<Change>
     * @throws BadMessage
     */
    public static function changes(string $message): Generator
    {
        $fields = self::decode($message);
        if (is_array($fields) && !isset($fields['type']) && array_key_exists('payload', $fields)) {
            $fields = $fields['payload'];
        }
        yield from match (true) {
            $fields === null => [],
            !is_array($fields) => throw new BadMessage('the message is not a JSON object'),
            array_key_exists('isDdl', $fields) => Canal::changes($fields),
            Maxwell::matches($fields) => Maxwell::changes($fields),
            isset($fields['type']) => Simple::changes($fields),
            isset($fields['op'], $fields['source']) => Debezium::changes($fields),
            isset($fields['source'], $fields['tableChanges']) => Debezium::schemaChanges($fields),
            Debezium::isMarker($fields) => [],
            default => throw new BadMessage('the message has no "type", and is not from canal, Debezium or Maxwell'),
        };
    }

    private static function decode(string $message): mixed
    {
        if (strlen($message) > self::LARGEST_MESSAGE) {
            throw new BadMessage('the message is over ' . self::LARGEST_MESSAGE . ' bytes long');
        }
        $json = trim(str_starts_with($message, "\u{FEFF}") ? substr($message, 3) : $message);
        try {
            return $json === ''
                ? null
                : json_decode($json, true, self::MAX_DEPTH, JSON_BIGINT_AS_STRING | JSON_THROW_ON_ERROR);
        } catch (JsonException $error) {
            throw new BadMessage("the message is not JSON: {$error->getMessage()}");
        }
    }
}
