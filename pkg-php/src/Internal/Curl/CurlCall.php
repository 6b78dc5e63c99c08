<?php

declare(strict_types=1);

namespace Holdoff\Internal\Curl;

use Holdoff\Curl\NotSentException;
use Holdoff\Curl\TransferException;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Scheduling\Call;
use Holdoff\Internal\Session;
use Holdoff\Internal\StreamBody;

/** @internal */
final class CurlCall extends Call
{
    /** @param array<string, mixed> $options */
    public function __construct(
        Session $session,
        private readonly CurlTransport $transport,
        #[\SensitiveParameter] private readonly Request $request,
        #[\SensitiveParameter] array $options,
    ) {
        parent::__construct($session);
        $oneShot = $request->body instanceof StreamBody && $request->body->isOneShot();
        $this->begin($request->method, $request->url, $request->headerText(), $options, $oneShot);
    }

    protected function newAttempt(): Attempt
    {
        return new CurlAttempt($this, $this->transport, $this->request);
    }

    protected function requestBody(int $maxBytes): string
    {
        $body = $this->request->body;
        return \is_string($body) ? \substr($body, 0, $maxBytes) : $body->peek($maxBytes);
    }

    protected function notSent(string $message, array $outcome): \Throwable
    {
        return $outcome['attempts'] === 0
            ? (new NotSentException($message))->because($outcome)
            : new TransferException($message);
    }
}
