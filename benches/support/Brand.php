<?php

declare(strict_types=1);

use Illuminate\Database\Eloquent\Model;

final class Brand extends Model {}
