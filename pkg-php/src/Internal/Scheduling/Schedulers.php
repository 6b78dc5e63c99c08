<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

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

    /** @var \WeakMap<Store|MemoryStore, Scheduler|\WeakReference<Scheduler>>|null for the others */
    private static ?\WeakMap $byObject = null;

    public static function for(Store|MemoryStore|null $given): Scheduler
    {
        $store = $given ?? DefaultStore::resolve();
        if ($given === null || $store instanceof FileStore) {
            $shared = $store instanceof Store ? $store : null;
            return self::$lasting[$shared?->name() ?? 'memory'] ??= new Scheduler(new Engine($shared, lasting: true));
        }

        self::$byObject ??= new \WeakMap();
        if ($store instanceof MemoryStore) {
            return self::$byObject[$store] ??= new Scheduler(new Engine(null));
        }
        // This scheduler holds its store, so a strong reference would keep both for ever. The store has the knowledge.
        $scheduler = (self::$byObject[$store] ?? null)?->get() ?? new Scheduler(new Engine($store));
        self::$byObject[$store] = \WeakReference::create($scheduler);
        return $scheduler;
    }

    public static function storeOnVirtualTime(): MemoryStore
    {
        $store = new MemoryStore();
        self::$byObject ??= new \WeakMap();
        self::$byObject[$store] = new Scheduler(new Engine(null, clock: new Clock(virtual: true)));
        return $store;
    }
}
