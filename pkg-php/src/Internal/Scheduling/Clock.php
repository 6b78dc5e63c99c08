<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

/**
 * Time in milliseconds. A virtual clock also runs with real time, and jumps ahead in place of sleeping.
 *
 * @internal
 */
final class Clock
{
    private float $skipped = 0.0;

    public function __construct(private readonly bool $virtual = false)
    {
    }

    /** Monotonic, and the same for every request that a PHP-FPM worker serves. */
    public function now(): float
    {
        return \hrtime(true) / 1e6 + $this->skipped;
    }

    public function wall(): int
    {
        return (int) (\microtime(true) * 1e3 + $this->skipped);
    }

    /** A signal can end it early. */
    public function sleep(float $ms): void
    {
        if ($this->virtual) {
            $this->skipped += $ms;
        } else {
            // usleep counts in 32 bits.
            \usleep(\max(0, (int) \ceil(\min($ms, 60_000) * 1e3)));
        }
    }
}
