<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

/** @internal Bounds the wait for a Redis that hangs. PHP's own bound is a minute, and nothing else runs meanwhile. */
final class Timeout
{
    public const SECONDS = 0.5;
    private const SETTING = 'default_socket_timeout';

    /**
     * Runs `$work`, which may connect, with the shortest default timeout that PHP allows.
     *
     * @template T
     * @param ?float $own The client's read timeout, if it has one. Negative: it waits for ever.
     * @param \Closure(float): void $set Sets the read timeout of the client's open socket, if there is one.
     * @param \Closure(): T $work
     * @return T
     */
    public static function bound(?float $own, \Closure $set, \Closure $work): mixed
    {
        $default = (string) \ini_get(self::SETTING);
        $usual = $own ?? \floatval($default);
        \ini_set(self::SETTING, '1');
        try {
            $set($usual > 0 ? \min($usual, self::SECONDS) : self::SECONDS);
            return $work();
        } finally {
            \ini_set(self::SETTING, $default);
            $set($usual);
        }
    }
}
