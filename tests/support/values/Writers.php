<?php

declare(strict_types=1);

/** Code that writes into a Samples::row() or into a part of it: the engine's, the standard library's and extensions'. */
final class Writers
{
    /** @return array<string, Closure(Closure(): array): mixed> each reads a row, and returns what it made */
    public static function all(): array
    {
        return [
            ...Handling::all(),
            ...InPlaceWriters::all(),
            ...self::sorts(),
            ...self::outParameters(),
            ...self::variables(),
            ...self::loopsAndCasts(),
            ...self::strings(),
            ...self::containers(),
            ...self::properties(),
            ...(extension_loaded('session') ? self::sessions() : []),
        ];
    }

    private static function sorts(): array
    {
        $writers = [];
        foreach (['sort', 'rsort', 'asort', 'arsort', 'ksort', 'krsort', 'natsort', 'natcasesort'] as $sort) {
            $writers["{$sort}()"] = static function (Closure $read) use ($sort): array {
                [$list, $row] = [$read()['tags'], $read()];
                $sort($list);
                $sort($row['sizes']['xl']);
                return [$list, $row];
            };
        }
        foreach (['usort', 'uasort', 'uksort'] as $sort) {
            $writers["{$sort}()"] = static function (Closure $read) use ($sort): array {
                $row = $read();
                $sort($row, static fn(mixed $a, mixed $b): int => strcmp(serialize($a), serialize($b)));
                return $row;
            };
        }
        $writers['array_multisort() of temporaries'] = static fn(Closure $read): bool => array_multisort(
            $read()['tags'],
            $read()['tags'],
        );
        $writers['shuffle()'] = static function (Closure $read): array {
            $row = $read();
            mt_srand(1);
            shuffle($row['tags']);
            return [$row, (new RandomValues(1))->random->shuffleArray($read())];
        };
        return $writers;
    }

    private static function outParameters(): array
    {
        return [
            'push and unshift' => static function (Closure $read): array {
                $row = $read();
                array_push($row['tags'], 'a', 'b');
                array_unshift($row['sizes'], 'c');
                return $row;
            },
            'the internal pointer' => static function (Closure $read): array {
                [$row, $object] = [$read(), (object) $read()];
                // Deprecated on objects, where it moves the pointer of their properties.
                return [end($row['tags']), end($row), prev($row), @end($object), key($read()), key($read()['tags'])];
            },
            'results into a cached array' => static function (Closure $read): array {
                $row = $read();
                preg_match('/(\w+)-(\d+)/', $row['sku'], $row['tags']);
                parse_str('a=1&b[]=2', $row['sizes']);
                str_replace('o', '0', $row['name'], $row['id']);
                sscanf('word', '%s', $row['description']);
                return $row;
            },
            'settype' => static function (Closure $read): array {
                [$row, $object] = [$read(), $read()];
                settype($object, 'object');
                settype($row['sku'], 'array');
                settype($row['tags'], 'object');
                $object->id = 0;
                unset($object->sku);
                return [$row, $object];
            },
            'filters' => static fn(Closure $read): array => [
                filter_var($read(), FILTER_SANITIZE_NUMBER_INT, FILTER_REQUIRE_ARRAY),
                filter_var_array($read(), ['tags' => ['filter' => FILTER_VALIDATE_INT, 'flags' => FILTER_FORCE_ARRAY]]),
            ],
            'mb_convert_variables on an array' => static function (Closure $read): array {
                $row = $read();
                mb_convert_variables('UTF-16', 'UTF-8', $row);
                return $row;
            },
            'guards against recursion' => static fn(Closure $read): array => [
                print_r($read(), true),
                http_build_query($read()),
                mb_convert_encoding($read(), 'UTF-8', 'ISO-8859-1'),
                mb_check_encoding($read(), 'UTF-8'),
                array_replace_recursive($read(), $read()),
                $read() <=> $read(),
                (object) $read() <=> (object) $read(),
                json_encode((object) $read()),
                print_r((object) $read(), true),
            ],
        ];
    }

    private static function variables(): array
    {
        return [
            'extract' => static function (Closure $read): array {
                [$tags, $name, $row] = [null, null, $read()];
                extract($row, EXTR_REFS);
                $tags[] = 'more';
                $name .= '!';
                return $row;
            },
            'extract from a temporary' => static function (Closure $read): array {
                $sizes = null;
                extract($read(), EXTR_REFS);
                $sizes['xl']['width']++;
                return $sizes;
            },
            'spread into references' => static function (Closure $read): array {
                $change = static function (string &...$tags): void {
                    $tags[0] .= '!';
                };
                $row = $read();
                $change(...$row['tags']);
                $change(...$read()['tags']);
                return $row;
            },
            'yield by reference' => static function (Closure $read): array {
                $generator = (static function &(array $row): Generator {
                    foreach ($row as &$field) {
                        yield $field;
                    }
                    return $row;
                })($read());
                foreach ($generator as &$field) {
                    $field = 'written';
                }
                return $generator->getReturn();
            },
        ];
    }

    private static function loopsAndCasts(): array
    {
        return [
            'foreach over a replaced array' => static function (Closure $read): array {
                [$array, $isReplaced] = [[1, 2], false];
                foreach ($array as &$value) {
                    $value = 'written';
                    if (!$isReplaced) {
                        [$array, $isReplaced] = [$read(), true];
                    }
                }
                return $array;
            },
            'foreach over a temporary and a cast' => static function (Closure $read): array {
                foreach ($read() as &$field) {
                    $field = 'written';
                }
                $object = (object) $read();
                foreach ($object as &$property) {
                    $property = 'written';
                }
                $seen = [];
                foreach ((object) $read() as $name => $value) {
                    $seen[$name] = $value;
                }
                return [$object, $seen];
            },
            'casts there and back' => static function (Closure $read): array {
                [$row, $vars] = [(array) (object) $read(), get_object_vars((object) $read())];
                [$list, $clone] = [(object) $read()['tags'], clone (object) $read()];
                $row['id'] = $vars['id'] = $list->{'0'} = $clone->id = 0;
                $row += ['more' => 1];
                return [$row, $vars, $list, $clone];
            },
        ];
    }

    private static function strings(): array
    {
        return [
            'offsets and concatenation' => static function (Closure $read): array {
                $row = $read();
                $row['sku'][-1] = '#';
                $row['name'][40] = '#';
                $row['tags'][1] .= $row['tags'][1];
                $row['description'] ^= $row['name'];
                return [$row, $read()['sku'] . $read()['name'] . '!', "{$read()['sku']}!"];
            },
            'a memory stream' => static function (Closure $read): string {
                $file = new SplTempFileObject(-1);
                $file->fwrite($read()['description']);
                $file->rewind();
                $file->fwrite('written');
                $file->rewind();
                return $file->fread(1000);
            },
            'sodium, which changes strings where they are' => static function (Closure $read): array {
                [$wiped, $counted] = [$read()['name'], $read()['sku']];
                if (extension_loaded('sodium')) {
                    sodium_memzero($wiped);
                    // It refuses to count in a string that others hold.
                    $counted .= '.';
                    sodium_increment($counted);
                }
                return [$wiped, $counted];
            },
        ];
    }

    private static function containers(): array
    {
        return [
            'ArrayObject over a cast' => static function (Closure $read): array {
                // PHP 8.5 deprecates an object here.
                $level = error_reporting(E_ALL & ~E_DEPRECATED);
                $object = new ArrayObject((object) $read());
                error_reporting($level);
                $object['id'] = 0;
                unset($object['sku']);
                $object->ksort();
                return $object->getArrayCopy();
            },
            'ArrayObject::exchangeArray' => static function (Closure $read): array {
                $object = new ArrayObject();
                $object->exchangeArray($read()['tags']);
                $object->append('more');
                $object->natsort();
                return $object->exchangeArray($read());
            },
            'ArrayObject::__unserialize' => static function (Closure $read): ArrayObject {
                $object = new ArrayObject();
                $object->__unserialize([0, $read(), []]);
                $object['id'] = 0;
                return $object;
            },
            'ArrayIterator' => static function (Closure $read): array {
                $iterator = new ArrayIterator($read());
                foreach ($iterator as &$field) {
                    $field = [$field];
                }
                $iterator->offsetUnset('sku');
                return $iterator->getArrayCopy();
            },
            'RecursiveArrayIterator' => static function (Closure $read): array {
                $root = new RecursiveArrayIterator($read());
                $leaves = new RecursiveIteratorIterator($root);
                foreach ($leaves as $key => $leaf) {
                    $leaves->getSubIterator()->offsetSet($key, "<{$leaf}>");
                }
                return $root->getArrayCopy();
            },
            'SplFixedArray and SplQueue' => static function (Closure $read): array {
                $fixed = SplFixedArray::fromArray($read()['tags']);
                $fixed[0] .= '!';
                $fixed->setSize(5);
                $queue = new SplQueue();
                $queue[] = $read();
                $row = $queue->dequeue();
                $row['tags'][] = 'more';
                return [$fixed->toArray(), $row];
            },
        ];
    }

    private static function properties(): array
    {
        return [
            'a stream context' => static function (Closure $read): array {
                $context = stream_context_create(['own' => $read()]);
                stream_context_set_option($context, 'own', 'id', 0);
                $options = stream_context_get_options($context);
                $options['own']['tags'][] = 'more';
                return $options;
            },
            "an exception's properties" => static function (Closure $read): array {
                $exception = new Exception($read()['name']);
                (new ReflectionProperty(Exception::class, 'trace'))->setValue($exception, [[
                    'args' => $read()['tags'],
                ]]);
                return [$exception->getTraceAsString(), $exception->getMessage() . '!'];
            },
            "PDO's bound variables" => static function (Closure $read): array {
                $row = $read();
                if (extension_loaded('pdo_sqlite')) {
                    $statement = (new PDO('sqlite::memory:'))->prepare('SELECT ? || ?, ? AS id');
                    $statement->execute($read()['tags']);
                    $statement->bindColumn(1, $row['name']);
                    $statement->fetch(PDO::FETCH_BOUND);
                    $statement->setFetchMode(PDO::FETCH_INTO, $row['into'] = (object) $read());
                    $statement->execute($read()['tags']);
                    $statement->fetch();
                }
                return $row;
            },
            "DOM's properties" => static function (Closure $read): string {
                $document = new DOMDocument();
                $element = $document->appendChild($document->createElement($read()['tags'][0]));
                $element->textContent = $read()['name'];
                $element->textContent .= '!';
                return $document->saveXML();
            },
            "intl's sorts" => static function (Closure $read): array {
                [$sorted, $keyed] = [$read()['tags'], $read()['tags']];
                if (extension_loaded('intl')) {
                    (new Collator('en'))->sort($sorted);
                    (new Collator('en'))->sortWithSortKeys($keyed);
                }
                return [$sorted, $keyed];
            },
        ];
    }

    private static function sessions(): array
    {
        $start = static function (): void {
            session_id('writer');
            session_start(['save_path' => scratch(), 'use_cookies' => 0, 'cache_limiter' => '']);
        };
        return [
            'a session' => static function (Closure $read) use ($start): array {
                $start();
                $_SESSION = $read();
                $_SESSION['tags'][] = 'more';
                session_write_close();
                $start();
                $saved = $_SESSION;
                session_destroy();
                return $saved;
            },
            'session_decode and session_unset' => static function (Closure $read) use ($start): array {
                $start();
                $_SESSION = $read();
                session_decode('id|i:0;user|s:3:"ann";');
                $merged = $_SESSION;
                $_SESSION = $read();
                session_unset();
                session_destroy();
                return [$merged, $_SESSION];
            },
        ];
    }
}
