<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * Behind a lazy response, which exists before its outcome does.
 *
 * @internal
 */
interface HasOutcome
{
    /**
     * Waits for the outcome if need be.
     *
     * @return array<string, mixed>|null
     */
    public function outcome(): ?array;
}
