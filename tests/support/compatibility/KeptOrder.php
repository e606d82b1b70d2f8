<?php

declare(strict_types=1);

/** Recorded values name this class, so its name and properties must not change. */
final class KeptOrder extends KeptRecord
{
    /** Never initialised. */
    public DateTimeImmutable $shippedAt;
    public ?KeptOrder $next = null;
    /** Has the name of a private property of the parent. */
    private string $note;

    public function __construct(
        int $id,
        public readonly KeptStatus $status = KeptStatus::Open,
    ) {
        parent::__construct($id);
        $this->note = "order {$id}";
        $this->changes = ['total' => $id + 0.5];
    }

    public function orderNote(): string
    {
        return $this->note;
    }
}
