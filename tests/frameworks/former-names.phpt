--TEST--
A renamed class passes type checks under its former name, whichever name is loaded first
--FILE--
<?php
require __DIR__ . '/libraries.inc';

// Neither `instanceof` nor a parameter's type autoloads.
check(new Preheat\Events\ListenerStats() instanceof Preheat\Events\Tally, 'the new name was loaded first');
check(new Preheat\Warming\Bookmark() instanceof Preheat\Warming\KeyCursor, 'the former name was loaded first');

$source = new class implements Preheat\Messaging\Inbox
{
    public function receive(int $limit, float $wait): array
    {
        return [new Preheat\Messaging\Delivery('{"type":"edited"}')];
    }

    public function keep(Preheat\Messaging\Delivery ...$deliveries): bool
    {
        return true;
    }

    public function acknowledge(Preheat\Messaging\Delivery ...$deliveries): void
    {
        $GLOBALS['stop']->request();
    }

    public function close(Preheat\Messaging\Delivery ...$unfinished): void {}

    public function deadLetters(): Preheat\Messaging\DeadLetters
    {
        throw new LogicException('no message is bad');
    }
};

$stop = new Preheat\Stop();
$rules = [Preheat\Events\Rule::event('edited', void: ['page'])];
$listener = new Preheat\Events\Listener(new Preheat\Cache(), $source, $rules, window: 0);
$voided = fn(Preheat\Events\Tally $tally): int => $tally->voided;
same(1, $voided($listener->run($stop)));
echo "ok\n";
?>
--EXPECT--
ok
