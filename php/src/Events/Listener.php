<?php

declare(strict_types=1);

namespace Preheat\Events;

use Preheat\Cache;
use Preheat\ConnectionException;
use Preheat\Messaging\Consumer;
use Preheat\Messaging\DeadLetter;
use Preheat\Messaging\DeadLetters;
use Preheat\Messaging\Delivery;
use Preheat\Messaging\MessageSource;
use Preheat\Messaging\RetryLoop;
use Preheat\Stop;
use Preheat\Warmer;
use ValueError;

/** The event consumer: invalidates and reloads what messages say has changed, and only then acknowledges them. */
final class Listener
{
    /** The most messages that are applied together. */
    public const BURST = 1000;

    private const KEYS_AT_ONCE = 1000;
    private const EXCERPT_BYTES = 1000;

    /** @var array<string, list<Rule>> by 'table NAME' or 'event NAME' */
    private array $rules = [];
    private readonly ?Warmer $warmer;

    /**
     * @param MessageSource $source A RedisStream, RedisPubSub or RabbitQueue.
     * @param list<Rule> $rules Every one that matches applies.
     * @param ?Warmer $warmer For the rules that reload. By default a plain one, if the cache has definitions.
     * @param float $window How long after a message it waits for more, to apply them together.
     */
    public function __construct(
        private readonly Cache $cache,
        private readonly MessageSource $source,
        array $rules,
        ?Warmer $warmer = null,
        private readonly float $window = 0.02,
    ) {
        if (!($window >= 0 && $window <= 5)) {
            throw new ValueError('window must be from 0 to 5 seconds');
        }
        $this->warmer = $warmer ?? ($cache->patterns() === [] ? null : new Warmer($cache));
        array_map($this->addRule(...), $rules ?: throw new ValueError('a listener needs at least one rule'));
    }

    /**
     * Consumes until a stop is requested, through any outage. A message that kills the process, as by passing
     * memory_limit, is delivered again and not set aside.
     *
     * @param ?callable(string): mixed $onTrouble Gets a line for each outage and bad message. By default, error_log().
     */
    public function run(Stop $stop, ?callable $onTrouble = null): ListenerStats
    {
        $consumer = new Consumer($this->source, new RetryLoop($stop, $onTrouble));
        $stats = new ListenerStats();
        $consumer->run(function () use ($consumer, $stats): bool {
            $this->handleBurst($consumer, $stats);
            return true;
        });
        return $stats;
    }

    /** What a message would invalidate and reload. It changes nothing. */
    public function effectsOf(string $message): Effects
    {
        $effects = new Effects();
        try {
            foreach (Formats::changes($message) as $change) {
                foreach ($this->rulesFor($change) as $rule) {
                    $effects->isMatched = true;
                    $rule->apply($change, $effects);
                }
            }
        } catch (BadMessage $error) {
            $effects->problem = $error->getMessage();
        }
        return $effects;
    }

    /** The messages that were set aside. */
    public function deadLetters(): DeadLetters
    {
        return $this->source->deadLetters();
    }

    /** Applies the messages that were set aside, removes those that now succeed, and returns how many. */
    public function retry(): int
    {
        $stats = new ListenerStats();
        $succeeds = fn(DeadLetter $letter): bool => $this->apply([$this->effectsOf($letter->message)], $stats) === [];
        return $this->deadLetters()->sift($succeeds);
    }

    private function addRule(Rule $rule): void
    {
        if ($rule->reloads() && $this->warmer === null) {
            throw new ValueError(
                "the rule for \"{$rule->name}\" reloads keys, so the listener needs a warmer or a cache with definitions",
            );
        }
        $this->rules[($rule->isTable ? 'table ' : 'event ') . $rule->name][] = $rule;
    }

    /** @return list<Rule> */
    private function rulesFor(Change $change): array
    {
        if ($change->before === null && $change->after === null) {
            $concerns = static fn(Rule $rule): bool => $rule->concernsTableOf($change);
            return array_values(array_filter(array_merge(...array_values($this->rules)), $concerns));
        }
        $kind = $change->operation === Operation::Event ? 'event' : 'table';
        $rules = $this->rules["{$kind} {$change->name}"] ?? [];
        foreach ($change->scopes as $scope) {
            array_push($rules, ...$this->rules["table {$scope}.{$change->name}"] ?? []);
        }
        return $rules;
    }

    private function handleBurst(Consumer $consumer, ListenerStats $stats): void
    {
        $burst = $consumer->pending(self::BURST, $this->window);
        if ($burst === []) {
            return;
        }
        $effects = array_map(fn(Delivery $delivery): Effects => $this->effectsOf($delivery->message), $burst);
        foreach ($this->apply($effects, $stats) as $index => $problem) {
            $delivery = $burst[$index];
            $isHuge = strlen($delivery->message) > Formats::LARGEST_MESSAGE;
            $this->deadLetters()->add(substr($delivery->message, 0, $isHuge ? self::EXCERPT_BYTES : null), $problem);
            $consumer->loop->report("set aside: {$problem}");
            $stats->setAside++;
        }
        $isIgnored = static fn(Effects $one): bool => !$one->isMatched && $one->problem === null;
        $stats->ignored += count(array_filter($effects, $isIgnored));
        $stats->messages += count($burst);
        // If the acknowledgement fails they are delivered again, which does no harm.
        $consumer->markHandled(count($burst));
        $this->source->acknowledge(...$burst);
    }

    /**
     * Keys to reload are invalidated first, so that no old value outlives a slow or failing loader.
     *
     * @param list<Effects> $all
     * @return array<int, string> what went wrong, by position
     */
    private function apply(array $all, ListenerStats $stats): array
    {
        $sum = Effects::sum($all);
        [$delete, $reload, $tags] = [$sum->void(), $sum->reload(), $sum->tags()];
        self::writeOrThrow($this->cache->invalidateTags(...), $tags);
        self::writeOrThrow($this->cache->delete(...), $delete);
        self::writeOrThrow($this->cache->invalidate(...), $reload);
        $report = $reload === [] ? null : $this->warmer?->warm($reload, run: 'events ' . gmdate('Y-m-d H:00'));
        $missed = $report === null ? 0 : $report->failed + $report->unmatched;
        $stats->tags += count($tags);
        $stats->voided += count($delete) + $missed;
        $stats->reloaded += count($reload) - $missed;

        $uncached = $missed === 0
            ? []
            : array_flip(array_filter($reload, fn(string $key): bool => !$this->cache->has($key)));
        $problems = [];
        foreach ($all as $index => $effects) {
            $problems[$index] = $effects->problem;
            if ($uncached !== [] && array_intersect_key(array_flip($effects->reload()), $uncached) !== []) {
                $problems[$index] ??=
                    'voided, but not reloaded: ' . ($report->errors[0] ?? "no loader's pattern matches a key");
            }
        }
        return array_filter($problems, is_string(...));
    }

    private static function writeOrThrow(callable $write, array $names): void
    {
        foreach (array_chunk($names, self::KEYS_AT_ONCE) as $some) {
            $write(...$some) || throw new ConnectionException("the cache's Redis is unreachable, or refuses writes");
        }
    }
}
