<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

/**
 * An HTTP client whose transfers move only while somebody drives them. Whoever waits drives all that are busy, since
 * a call can be waiting for the answer to another.
 *
 * @internal
 */
interface Transport
{
    public function isBusy(): bool;

    /** Moves the transfers on. Returns when something has happened, or after `$ms`, which can be INF. */
    public function advance(float $ms): void;
}
