<?php

declare(strict_types=1);

namespace Holdoff\Store;

/** A store's answer to a swap. */
final class Swap
{
    /**
     * @param ?string $value What is stored, if it did not swap. Null if the key is absent, or if it swapped.
     * @param int $now The store's clock, in epoch milliseconds.
     */
    public function __construct(
        public readonly bool $swapped,
        public readonly ?string $value,
        public readonly int $now,
    ) {
    }
}
