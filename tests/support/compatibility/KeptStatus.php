<?php

declare(strict_types=1);

/** Recorded values name this enum and its cases. */
enum KeptStatus: string
{
    case Open = 'open';
    case Paid = 'paid';
}
