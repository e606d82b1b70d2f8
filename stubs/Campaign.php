<?php

declare(strict_types=1);

namespace Preheat;

/**
 * A flash sale or a group buy on a timeline that follows Redis's clock.
 *
 * A hook that throws is called again by a later tick, and so is one whose process died in it.
 *
 * In a State, times are Unix times by Redis's clock and units are summed over the SKUs. `started` says that onStart has
 * succeeded, `finished` that the sale has been cleaned up, and `done` which steps this call completed. `error` is what
 * last failed on any host.
 *
 * @phpstan-type State array{
 *     name: string, phase: Phase, now: float, warmsAt: float, startsAt: float, endsAt: float,
 *     stock: 'not loaded'|'loaded'|'lost'|'removed', loaded: int, remaining: int, held: int, confirmed: int,
 *     unacknowledged: int, started: bool, finished: bool, done: list<'warm'|'start'|'sales'|'end'|'clean'>,
 *     error: ?string, dueAt: ?float, dueIn: ?float,
 * }
 */
final class Campaign
{
    /**
     * @param string $name one sale. Use a new name for the next
     * @param float $startsAt Unix time, like $endsAt
     * @param callable(): iterable<array-key, array> $products rows with `quantity`, and optionally `sold` and
     *        `enabled`. A row's SKU is its `sku`, or else its key. The whole row is stored, up to 64 MiB for all. One
     *        whose `enabled` is false or 0 is left out
     * @param ?callable(): mixed $details anything that pages need to know of the sale
     * @param ?callable(): mixed $onStart called by the first tick of the open sale
     * @param ?callable(list<array>): mixed $onSales gets batches of Stock::sales(), acknowledged when it returns
     * @param ?callable(array<array-key, int>): mixed $onEnd gets each SKU's units sold, its row's `sold` included
     *        and refunds left out, once the sale has ended and no hold is open
     * @param float $warmAhead seconds before the start at which warming begins
     * @param float $keepFor seconds by which keys outlast the end. Ticks extend this until $onEnd has succeeded
     * @param float $interval seconds until a tick is due again after a failure, or to collect sales
     * @param float $lockTtl seconds after which another host takes over a step that has not ended
     * @param list<class-string>|bool $allowedClasses those that details and products may hold, as in unserialize()
     */
    public function __construct(
        #[\SensitiveParameter]
        string $dsn,
        string $name,
        float $startsAt,
        float $endsAt,
        callable $products,
        ?callable $details = null,
        ?callable $onStart = null,
        ?callable $onSales = null,
        ?callable $onEnd = null,
        ?int $perUserLimit = null,
        float $holdFor = 900.0,
        float $warmAhead = 1800.0,
        float $keepFor = 86_400.0,
        float $interval = 5.0,
        float $lockTtl = 60.0,
        int $replicas = 0,
        float $replicaWait = 1.0,
        array|bool $allowedClasses = true,
    ) {}

    /** As given to the constructor. */
    public function name(): string {}

    /**
     * For confirming, releasing, restocking and reading levels and sales. Open holds can be confirmed or extended
     * after the end too. Its load() never replaces stock that has been warmed.
     */
    public function stock(): Stock {}

    /** By Redis's clock, whether or not a tick has run. */
    public function phase(): Phase {}

    /** False from the start of warming on. */
    public function canEdit(): bool {}

    /**
     * Stock::reserve() with the campaign's hold, and its limit unless another is given.
     *
     * @param array<array-key, int> $items units by SKU
     */
    public function reserve(string $orderId, string $userId, array $items, ?int $perUserLimit = null): Reservation {}

    /** What the `details` loader returned. A miss reloads the details alone. */
    public function details(): mixed {}

    /** An enabled product's row, or null. A miss reloads the products alone, never the stock. */
    public function product(string $sku): ?array {}

    /** @return array<array-key, array> the enabled products' rows, sorted by SKU */
    public function products(): array {}

    /**
     * Does what is due. Safe from any number of hosts at any frequency.
     *
     * A failure of a loader or a hook is reported in `error`. `dueIn` is the seconds until the next
     * tick has work, by which a delayed job can queue its successor, and null once the campaign is finished.
     *
     * @return State
     */
    public function tick(): array {}

    /** @return State what tick() reports, without running any step */
    public function state(): array {}

    /** Stores the details and products now, and the stock if nobody can have bought from it. True if it stored the stock. */
    public function warm(): bool {}

    /**
     * Reloads lost stock as quantity less sold, after handing surviving sales to `onSales`. False if it is not lost.
     *
     * @param iterable<array> $orders as for Stock::recover()
     */
    public function recover(iterable $orders = []): bool {}
}
