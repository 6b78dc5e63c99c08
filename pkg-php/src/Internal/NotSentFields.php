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
    public readonly string $reason;
    public readonly ?int $retryAt;

    /**
     * @internal
     * @param array<string, mixed> $outcome
     */
    public function because(array $outcome): static
    {
        $this->reason = (string) $outcome['reason'];
        $this->retryAt = $outcome['retryAt'] === null ? null : (int) $outcome['retryAt'];
        return $this;
    }
}
