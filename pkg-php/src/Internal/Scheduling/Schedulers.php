<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

use Holdoff\Internal\Companions;
use Holdoff\Store\DefaultStore;
use Holdoff\Store\FileStore;
use Holdoff\Store\MemoryStore;
use Holdoff\Store\Store;

/**
 * Keeps one scheduler, and so one engine, for each store.
 *
 * @internal
 */
final class Schedulers
{
    /** @var array<string, Scheduler> for stores that their name identifies */
    private static array $lasting = [];

    /** @var \WeakMap<MemoryStore, Scheduler>|null */
    private static ?\WeakMap $inMemory = null;

    public static function for(Store|MemoryStore|null $given): Scheduler
    {
        $store = $given ?? DefaultStore::resolve();
        if ($given === null || $store instanceof FileStore) {
            $shared = $store instanceof Store ? $store : null;
            return self::$lasting[$shared?->name() ?? 'memory'] ??= new Scheduler(new Engine($shared, lasting: true));
        }
        if ($store instanceof MemoryStore) {
            self::$inMemory ??= new \WeakMap();
            return self::$inMemory[$store] ??= new Scheduler(new Engine(null));
        }
        // The store has the knowledge, so its scheduler need last only while it is used.
        return Companions::of($store, static fn(): Scheduler => new Scheduler(new Engine($store)));
    }

    public static function storeOnVirtualTime(): MemoryStore
    {
        $store = new MemoryStore();
        self::$inMemory ??= new \WeakMap();
        self::$inMemory[$store] = new Scheduler(new Engine(null, clock: new Clock(virtual: true)));
        return $store;
    }
}
