<?php

declare(strict_types=1);

namespace Holdoff\Store;

/** @internal What a store's key may look like. */
final class Key
{
    public static function isValid(string $key): bool
    {
        return $key !== '' && \strlen($key) <= 64 && \ltrim($key, 'a..z0..9-') === '';
    }

    public static function check(string $key): void
    {
        if (!self::isValid($key)) {
            throw new \InvalidArgumentException("A store's key is 1 to 64 of a-z, 0-9 and -");
        }
    }
}
