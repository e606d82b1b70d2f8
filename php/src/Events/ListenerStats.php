<?php

declare(strict_types=1);

namespace Preheat\Events;

/** What one run of a Listener has done. */
final class ListenerStats
{
    public int $messages = 0;
    /** Messages that no rule matched, or that change nothing. */
    public int $ignored = 0;
    /** Messages that became dead letters. */
    public int $setAside = 0;
    /** Keys deleted and not loaded again. */
    public int $voided = 0;
    public int $reloaded = 0;
    public int $tags = 0;
}

// Its name in release 0.1.0.
class_alias(ListenerStats::class, 'Preheat\Events\Tally');
