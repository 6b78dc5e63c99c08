<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Scheduling\Call;
use Holdoff\Internal\Session;
use Holdoff\Symfony\NotSentException;
use Symfony\Component\HttpClient\Exception\TransportException;

/** @internal */
final class SymfonyCall extends Call
{
    public function __construct(
        Session $session,
        public readonly SymfonyTransport $transport,
        #[\SensitiveParameter] public readonly Request $request,
        #[\SensitiveParameter] mixed $options,
    ) {
        parent::__construct($session);
        $headers = \implode("\n", $request->options['headers']);
        $this->begin($request->method, $request->url, $headers, $options, $request->isOneShot());
    }

    /** Its body may still be arriving. */
    public function kept(): ?SymfonyAttempt
    {
        return $this->result instanceof SymfonyAttempt ? $this->result : null;
    }

    protected function newAttempt(): Attempt
    {
        return new SymfonyAttempt($this, $this->transport, $this->request);
    }

    protected function requestBody(int $maxBytes): string
    {
        return $this->request->peek($maxBytes);
    }

    protected function notSent(string $message, array $outcome): \Throwable
    {
        return $outcome['attempts'] === 0
            ? (new NotSentException($message))->because($outcome)
            : new TransportException($message);
    }
}
