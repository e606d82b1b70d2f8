<?php

declare(strict_types=1);

use Random\Randomizer;

/** A payload of the kind 'o', taken apart to be changed. src/ext/codec/plan/mod.rs has the format. */
final class ForgedPlan
{
    /** Where the parts of a layout are, from its first word. */
    public const ID = 0;
    public const DESCRIPTION = 2;
    private const COLUMN_COUNT = 3;

    /** @var list<string> each in MessagePack */
    public array $constants = [];
    /** @var list<int> */
    public array $code;
    /** @var list<int> the first word of each layout */
    public array $layouts = [];

    public function __construct(string $payload)
    {
        same('o', $payload[0], 'the kind');
        $rest = substr($payload, 5);
        [$start, , $count] = self::head($rest);
        for ($rest = substr($rest, $start); $count > 0; $count--) {
            $this->constants[] = self::take($rest);
        }
        $this->code = array_values(unpack('V*', self::text(array_pop($this->constants))));
        for ($at = 1; count($this->layouts) < $this->code[0]; $at += 4 + $this->code[$at + self::COLUMN_COUNT]) {
            $this->layouts[] = $at;
        }
    }

    /** With the right checksum. */
    public function payload(): string
    {
        $items = [...$this->constants, self::string(pack('V*', ...$this->code))];
        $list = pack('CN', 0xdd, count($items)) . implode('', $items);
        return 'o' . pack('V', crc32($list)) . $list;
    }

    public function id(int $layout): array
    {
        return array_slice($this->code, $this->layouts[$layout] + self::ID, 2);
    }

    public function withId(int $layout, array $id): self
    {
        $plan = clone $this;
        array_splice($plan->code, $this->layouts[$layout] + self::ID, 2, $id);
        return $plan;
    }

    public function description(int $layout): string
    {
        return self::text($this->constants[$this->code[$this->layouts[$layout] + self::DESCRIPTION]]);
    }

    /** The id stays as it was. */
    public function withDescription(int $layout, string $description): self
    {
        $plan = clone $this;
        $plan->constants[$this->code[$this->layouts[$layout] + self::DESCRIPTION]] = self::string($description);
        return $plan;
    }

    /** One change to a layout, which may take a part of the donor's. */
    public function withForgedLayout(Randomizer $random, self $donor): self
    {
        [$ours, $theirs] = [
            self::pick($random, array_keys($this->layouts)),
            self::pick($random, array_keys($donor->layouts)),
        ];
        // A known id would spare the description from being read.
        $unknown = $this->withId($ours, [$random->getInt(0, 0xffff_ffff), 0]);
        $description = $this->description($ours);
        return match ($random->getInt(0, 5)) {
            0 => $this->withId($ours, $donor->id($theirs)),
            1 => $this->withDescription($ours, $donor->description($theirs)),
            2 => $unknown->withDescription($ours, $donor->description($theirs)),
            3 => $unknown->withDescription($ours, chr($random->getInt(0, 5)) . substr($description, 1)),
            4 => $unknown->withDescription($ours, substr($description, 0, $random->getInt(0, strlen($description)))),
            5 => $unknown->withDescription($ours, self::withChangedByte($random, $description)),
        };
    }

    /** One change to the code or the constants. The layouts may then no longer be where they are listed. */
    public function withDamage(Randomizer $random, self $donor): self
    {
        $plan = clone $this;
        $word = $random->getInt(0, count($this->code) - 1);
        $constant = self::pick($random, array_keys($this->constants));
        $operation = ($random->getInt(0, count($this->constants)) << 3) | $random->getInt(0, 5);
        match ($random->getInt(0, 9)) {
            0 => $plan->code[$word] = $operation,
            1 => $plan->code[$word] = ($random->getInt(0, 3) << 3) | $random->getInt(0, 3),
            2 => $plan->code[$word] ^= 1 << $random->getInt(0, 5),
            3 => $plan->code[$word] = self::pick($random, [0, 1, 2, 0x7fff_ffff, ...range(0xffff_fff9, 0xffff_ffff)]),
            4 => $plan->code[$word] = self::pick($random, $this->code),
            5 => array_splice($plan->code, $word, 1, self::pick($random, [[0], [$operation, $this->code[$word]]])),
            6 => $plan->code = array_slice($this->code, 0, max(1, $word)),
            7 => $plan->constants[$constant] = self::pick($random, [...$this->constants, ...$donor->constants]),
            8 => $plan->constants[$constant] = self::pick($random, [
                "\xc0",
                "\xc3",
                "\x07",
                "\xa0",
                "\x90",
                "\x91\xc0",
            ]),
            9 => $plan->constants[$constant] = self::withChangedByte($random, $this->constants[$constant]),
        };
        return $plan;
    }

    private static function pick(Randomizer $random, array $choices): mixed
    {
        return $choices[$random->getInt(0, count($choices) - 1)];
    }

    private static function withChangedByte(Randomizer $random, string $bytes): string
    {
        $at = $random->getInt(0, strlen($bytes) - 1);
        return substr_replace($bytes, chr(ord($bytes[$at]) ^ (1 << $random->getInt(0, 7))), $at, 1);
    }

    private static function string(string $text): string
    {
        return pack('CN', 0xdb, strlen($text)) . $text;
    }

    private static function text(string $item): string
    {
        return substr($item, self::head($item)[0]);
    }

    /** Splits the first MessagePack item off. */
    private static function take(string &$bytes): string
    {
        [$head, $body, $members] = self::head($bytes);
        [$item, $bytes] = [substr($bytes, 0, $head + $body), substr($bytes, $head + $body)];
        for (; $members > 0; $members--) {
            $item .= self::take($bytes);
        }
        return $item;
    }

    /** @return array{int, int, int} the bytes of an item's head and of its body, and the items within it */
    private static function head(string $bytes): array
    {
        $marker = ord($bytes[0]);
        $number = static fn(string $format): int => unpack($format, $bytes, 1)[1];
        return match (true) {
            $marker < 0x80, $marker >= 0xe0, in_array($marker, [0xc0, 0xc2, 0xc3], true) => [1, 0, 0],
            $marker < 0x90 => [1, 0, 2 * ($marker & 15)],
            $marker < 0xa0 => [1, 0, $marker & 15],
            $marker < 0xc0 => [1, $marker & 31, 0],
            $marker >= 0xca && $marker <= 0xd3 => [1, 1 << ($marker & 3), 0],
            $marker === 0xd9 => [2, $number('C'), 0],
            $marker === 0xda => [3, $number('n'), 0],
            $marker === 0xdb => [5, $number('N'), 0],
            $marker === 0xdc => [3, 0, $number('n')],
        };
    }
}
