<?php

declare(strict_types=1);

namespace Preheat;

/** Credentials that the application fetches, such as a cloud's short-lived tokens. */
final class Credentials
{
    private function __construct() {}

    /**
     * Sets this request's callback for the addresses that have the option `credentials=$name`.
     * A process keeps its answer across requests, and asks again once Redis refuses that.
     * The callback runs inside a method of preheat. If it throws, the exception's class is logged, its last answer
     * stays in use, and it is asked again after a second.
     *
     * @param ?callable(): (string|array{string, string}) $callback Gives a password, or a user and a password.
     * @param float $refresh How long an answer is used. Keep it well under a token's life.
     */
    public static function provide(string $name, ?callable $callback, float $refresh = 60.0): void {}
}
