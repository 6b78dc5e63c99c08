<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * At most one companion for each object, for as long as somebody else holds the companion. A plain WeakMap would keep
 * both for ever, since the companion refers to its object.
 *
 * @internal
 */
final class Companions
{
    /** @var \WeakMap<object, \WeakReference<object>>|null */
    private static ?\WeakMap $known = null;

    /**
     * @template T of object
     * @param \Closure(): T $make
     * @return T
     */
    public static function of(object $owner, \Closure $make): object
    {
        self::$known ??= new \WeakMap();
        /** @var \WeakReference<object>|null $reference */
        $reference = self::$known->offsetExists($owner) ? self::$known->offsetGet($owner) : null;
        $companion = $reference?->get() ?? $make();
        self::$known->offsetSet($owner, \WeakReference::create($companion));
        /** @var T */
        return $companion;
    }
}
