<?php

declare(strict_types=1);

namespace Holdoff\Store;

/** Where processes share what they know of limits. It keeps opaque ASCII text, and throws when it fails. */
interface Store
{
    /** What `limits()` calls this store. It must hold no secret. */
    public function name(): string;

    /**
     * Stores `$next` for `$ttlMs` if, and only if, the key holds `$expected`, as one atomic step.
     *
     * @param string $key 1 to 64 of `a-z`, `0-9` and `-`.
     * @param ?string $expected Null: the key must be absent.
     * @param ?string $next Null: only read.
     */
    public function swap(string $key, ?string $expected, ?string $next, int $ttlMs): Swap;

    /** @return list<string> The keys that have not expired. */
    public function keys(): array;
}
