<?php

declare(strict_types=1);

namespace Holdoff\Store;

/** A store's answer to a swap. */
final class Swap
{
    /**
     * @param ?string $value What is stored, if it did not swap. Null if the key is absent, or if it swapped.
     * @param int $now The store's clock, in epoch milliseconds.
     * @param bool $tookOver The store took over a lock that a silent process held.
     */
    public function __construct(
        public readonly bool $swapped,
        public readonly ?string $value,
        public readonly int $now,
        public readonly bool $tookOver = false,
    ) {
    }
}
