<?php

declare(strict_types=1);

enum SortOrder: string
{
    case Newest = 'newest';
    case Cheapest = 'cheapest';
}
