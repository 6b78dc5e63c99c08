<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients\Support;

/** What a caller got, from whichever client. */
final class Result
{
    public array $outcome;

    /** @param object $subject the client's own response or exception */
    public function __construct(public object $subject, public ?int $status = null, public ?string $body = null)
    {
    }
}
