<?php

declare(strict_types=1);

/** Recorded values name this class, so its name and properties must not change. */
abstract class KeptRecord
{
    protected array $changes = [];
    private string $note = 'unwritten';

    public function __construct(
        public readonly int $id,
    ) {
        $this->note = "record {$id}";
    }

    public function recordNote(): string
    {
        return $this->note;
    }
}
