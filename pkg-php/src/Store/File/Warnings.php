<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

/** @internal Keeps the warnings of file functions from the application's handler, and turns them into exceptions. */
final class Warnings
{
    private static string $last = '';

    /**
     * @template T
     * @param \Closure(): T $work
     * @return T
     */
    public static function muffle(\Closure $work): mixed
    {
        self::$last = '';
        \set_error_handler(static function (int $_level, string $message): bool {
            self::$last = $message;
            return true;
        });
        try {
            return $work();
        } finally {
            \restore_error_handler();
        }
    }

    public static function failure(string $what): \RuntimeException
    {
        return new \RuntimeException(self::$last === '' ? $what : "$what: " . self::$last);
    }
}
