<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/** @internal The process that this code runs in. */
final class Process
{
    private static ?int $fixedId = null;

    /** It changes in a forked child. A web server that cannot fork is spared the system call. */
    public static function id(): int
    {
        if (self::$fixedId === null && self::servesWebRequests() && !\function_exists('pcntl_fork')) {
            self::$fixedId = (int) \getmypid();
        }
        return self::$fixedId ?? (int) \getmypid();
    }

    public static function servesWebRequests(): bool
    {
        return !\in_array(\PHP_SAPI, ['cli', 'phpdbg', 'embed'], true);
    }
}
