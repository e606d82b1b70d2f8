--TEST--
The stored encodings stay as they are, and only what pays is compressed
--FILE--
<?php
$payloads = new Payloads();
// The description of a layout, the object's properties, and the code: one layout, then an object of it.
$description = "\x01" . pack('PV', 0, 8) . 'stdClass';
$code = pack('V', 1) . strrev(hash('xxh3', $description, true)) . pack('V*', 0, 0, 2, 1 << 3);
$plan = "\x93\xb5{$description}\x81\xa1a\x01\xbc{$code}";
$frozen = [
    [null, 'n'],
    [-12, 'i-12'],
    [false, "m\xc2"],
    [1.5, "m\xcb\x3f\xf8\0\0\0\0\0\0"],
    ["\xff", "m\xa1\xff"],
    [['id' => 300, 5 => [true, null, -1]], "m\x82\xa2id\xcd\x01\x2c\x05\x93\xc3\xc0\xff"],
    [(object) ['a' => 1], 'o' . pack('V', crc32($plan)) . $plan],
];
foreach ($frozen as [$value, $payload]) {
    same($payload, $payloads->encode($value));
    Samples::identical($value, $payloads->decode($payload));
}

equal((object) ['a' => 1], $payloads->decode(Payloads::serialized('O:8:"stdClass":1:{s:1:"a";i:1;}')));

// A string's marker and one letter, 94 more by a match, then five as they are.
$block = "\x3f\xd9\x64a\x01\x00\x4b\x50aaaaa";
same(str_repeat('a', 100), $payloads->decode('M' . pack('VV', 102, crc32($block) ^ 102) . $block));

$rows = array_map(Samples::row(...), range(1, 100));
$kinds = [
    ['m', str_repeat('a', 4000)],
    ['M', str_repeat('a', 5000)],
    ['M', $rows],
    ['O', (object) $rows],
    ['m', random_bytes(10_000)],
    ['m', random_bytes(1_000_000)],
    ['M', str_repeat('ab', (32 << 20) - 3)],
];
foreach ($kinds as [$kind, $value]) {
    $payload = $payloads->encode($value);
    same($kind, $payload[0]);
    equal($value, $payloads->decode($payload));
}
echo "ok\n";
?>
--EXPECT--
ok
