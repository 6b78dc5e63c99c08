<?php

declare(strict_types=1);

namespace Holdoff\Curl;

use Holdoff\Internal\Curl\CurlCall;

/** A call that was started. To let go of it unfinished is to cancel it. */
final class Pending
{
    /** @internal */
    public function __construct(private readonly CurlCall $call)
    {
    }

    public function __destruct()
    {
        $this->cancel();
    }

    /** @throws TransferException if no response came, or the call was cancelled */
    public function wait(): Response
    {
        /** @var Response */
        return $this->call->response();
    }

    /** Ends the call wherever it is. It does nothing to one that has ended. */
    public function cancel(): void
    {
        $this->call->cancel();
    }
}
