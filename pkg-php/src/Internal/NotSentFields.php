<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * The properties of {@see \Holdoff\Exception\NotSent}.
 *
 * @internal
 */
trait NotSentFields
{
    public string $reason;
    public ?int $retryAt;

    /**
     * @internal
     * @param array{reason: string, retryAt: int|null, ...} $outcome
     */
    public function because(array $outcome): static
    {
        $this->reason = $outcome['reason'];
        $this->retryAt = $outcome['retryAt'];
        return $this;
    }
}
