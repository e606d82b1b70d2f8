<?php

declare(strict_types=1);

namespace Preheat;

/**
 * Units on sale, kept in Redis and never oversold.
 *
 * Every method throws ConnectionException when Redis cannot answer. The change may or may not have
 * been made by then, and the call is safe to repeat.
 *
 * A SKU has up to 100,000,000,000 units. The Redis keys are `preheat-sale:{NAME}:*` and `preheat-sale-news:{NAME}`.
 */
final class Stock
{
    /**
     * @param string $name one sale. Use a new name for the next
     * @param int $replicas a change is reported only once this many replicas have it
     * @param float $replicaWait seconds to wait for them, after which the call throws TimeoutException, though the
     *        change stands. It must be less than the address's timeout
     */
    public function __construct(
        #[\SensitiveParameter]
        string $dsn,
        string $name,
        int $replicas = 0,
        float $replicaWait = 1.0,
    ) {}

    /**
     * Replaces the stock atomically. False, and nothing changes, once anything has been reserved, or once a host
     * has found the stock lost. It undoes earlier withdrawals, as does a campaign's warming.
     *
     * @param array<array-key, int> $quantities by SKU
     * @param float $ttl seconds until the whole sale expires, with its unacknowledged sales
     */
    public function load(array $quantities, float $ttl): bool {}

    /**
     * Holds all of the items or none. Repeating a reserved order takes nothing more, and repeating
     * it with other items or another user is a ValueError. A refusal leaves no record. For up to half a second
     * after units have come back, another host may answer SoldOut, even to the retry of an order that took them.
     *
     * @param array<array-key, int> $items units by SKU
     * @param ?int $perUserLimit the most units of each SKU that one user may hold or buy in all
     * @param float $holdFor seconds until the units go back on sale, unless the order is confirmed
     */
    public function reserve(
        string $orderId,
        string $userId,
        array $items,
        ?int $perUserLimit = null,
        float $holdFor = 900.0,
    ): Reservation {}

    /**
     * True if the order is now confirmed. False if it is unknown, released, expired or refunded.
     *
     * @throws ConnectionException also while the stock is lost, when no answer would be true
     */
    public function confirm(string $orderId): bool {}

    /**
     * Gives the units back once. True if they are now back. False if the order is unknown or confirmed.
     *
     * @throws ConnectionException also while the stock is lost
     */
    public function release(string $orderId): bool {}

    /**
     * Makes a hold last until then, and never shortens it. True if the order is held that long, or
     * confirmed. False if it is unknown or has given its units back, however recently.
     *
     * @param float $until a Unix time by Redis's clock. One after the sale expires is a ValueError
     * @throws ConnectionException also while the stock is lost
     */
    public function extend(string $orderId, float $until): bool {}

    /**
     * Gives a confirmed order's units back once, to the stock and to its user's limit. True if the
     * order is now refunded. False if it is unknown or was never confirmed. Its sale stays in sales().
     * For goods that cannot be sold again, call withdraw() first.
     *
     * @throws ConnectionException also while the stock is lost
     */
    public function refund(string $orderId): bool {}

    /**
     * Null if the sale has no such order. `heldUntil` is a Unix time, and null unless the order is held.
     *
     * @return ?array{orderId: string, userId: string, items: array<array-key, int>, state: OrderState, heldUntil: ?float}
     * @throws ConnectionException also while the stock is lost
     */
    public function order(string $orderId): ?array {}

    /** @return array<array-key, int> units on sale by SKU; empty if the stock is not loaded */
    public function remaining(): array {}

    /** @return array<array-key, array{loaded: int, remaining: int, held: int, confirmed: int}> by SKU, at one instant */
    public function levels(): array {}

    /**
     * Adds units, and SKUs that are new, atomically. False if the stock is not loaded.
     *
     * @param array<array-key, int> $quantities by SKU
     * @param ?string $id a restock whose id has been seen adds nothing, so it can be retried
     */
    public function restock(array $quantities, ?string $id = null): bool {}

    /**
     * Lowers the stock atomically, to no less than nothing. False if it is not loaded. Orders keep
     * their units: what is not on sale joins the shortfall(), and is taken when units come back.
     * That is never more than orders have, so withdrawing a very large number ends a SKU.
     *
     * @param array<array-key, int> $quantities by SKU. One that the sale does not have is a ValueError
     * @param string $id a withdrawal whose id has been seen takes nothing, so it can be retried
     */
    public function withdraw(array $quantities, string $id): bool {}

    /** @return array<array-key, int> the units that orders have beyond the lowered stock, for each SKU with any */
    public function shortfall(): array {}

    /**
     * Reloads stock that Redis has lost. False, and nothing changes, if it is there and whole.
     * Open holds, the shortfall and the ids of earlier restocks and withdrawals do not come back.
     *
     * @param array<array-key, int> $quantities what is still unsold, by SKU
     * @param iterable<array{orderId: string|int, userId: string|int, items: array<array-key, int>}> $orders
     *        those confirmed before the loss and not refunded, so that retries, refunds and limits still hold
     * @throws ConnectionException also if sales have survived that are not yet acknowledged
     */
    public function recover(array $quantities, float $ttl, iterable $orders = []): bool {}

    /**
     * The oldest confirmed orders that are not yet acknowledged, in the order of their confirmation.
     *
     * @param int $limit up to 1000
     * @return list<array{id: string, orderId: string, userId: string, items: array<array-key, int>, confirmedAt: float}>
     */
    public function sales(int $limit = 100): array {}

    /** Takes sales off that list by their `id`, and returns how many were on it. */
    public function acknowledge(string ...$ids): int {}
}
