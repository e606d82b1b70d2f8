<?php

declare(strict_types=1);

namespace Preheat\Events;

/** What a listener has done. */
final class Tally
{
    public int $messages = 0;
    /** Messages that no rule matched, or that change nothing. */
    public int $ignored = 0;
    public int $setAside = 0;
    /** Keys deleted and not loaded again. */
    public int $voided = 0;
    public int $reloaded = 0;
    public int $tags = 0;
}
