<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * Behind a lazy response, which exists before its outcome does.
 *
 * @phpstan-import-type Outcome from Shapes
 * @internal
 */
interface HasOutcome
{
    /**
     * Waits for the outcome if need be.
     *
     * @return Outcome|null
     */
    public function outcome(): ?array;
}
