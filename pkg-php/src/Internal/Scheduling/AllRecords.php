<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

use Holdoff\Store\Store;

/**
 * All that a store holds, for `limits()` and `reset()`.
 *
 * @internal
 */
final class AllRecords
{
    /** @return list<array{key: string, value: string, now: int}> none, if the store cannot be read */
    public static function read(Store $store): array
    {
        $records = [];
        try {
            foreach ($store->keys() as $key) {
                $read = $store->swap($key, null, null, 0);
                if ($read->value !== null) {
                    $records[] = ['key' => $key, 'value' => $read->value, 'now' => $read->now];
                }
            }
        } catch (\Throwable) {
            return [];
        }
        return $records;
    }

    public static function replace(Store $store, string $value, int $ttlMs): void
    {
        foreach ($store->keys() as $key) {
            $swap = null;
            do {
                $swap = $store->swap($key, $swap?->value, $value, $ttlMs);
            } while (!$swap->swapped);
        }
    }
}
