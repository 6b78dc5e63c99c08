<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/** @internal The process that this code runs in. */
final class Process
{
    /** False if it can change. */
    private static int|false|null $fixedId = null;

    /** It changes in a forked child. A web server that cannot fork is spared the system call. */
    public static function id(): int
    {
        self::$fixedId ??= self::servesWebRequests() && !\function_exists('pcntl_fork') ? \getmypid() : false;
        return self::$fixedId ?: (int) \getmypid();
    }

    public static function servesWebRequests(): bool
    {
        return !\in_array(\PHP_SAPI, ['cli', 'phpdbg', 'embed'], true);
    }
}
