<?php

declare(strict_types=1);

namespace Holdoff\Internal\Psr18;

use Holdoff\Internal\Psr7\Psr7Call;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Session;
use Holdoff\Psr18\NotSentException;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Message\RequestInterface;
use Psr\Http\Message\ResponseInterface;

/** @internal */
final class Psr18Call extends Psr7Call
{
    private object $result;

    /** @param array<string, mixed> $options */
    public function __construct(
        Session $session,
        private readonly ClientInterface $client,
        #[\SensitiveParameter] RequestInterface $request,
        #[\SensitiveParameter] array $options,
    ) {
        parent::__construct($session, $request, $options);
    }

    public function response(): ResponseInterface
    {
        $this->wait();
        return $this->result instanceof ResponseInterface ? $this->result : throw $this->result;
    }

    protected function newAttempt(): Attempt
    {
        return new Psr18Attempt($this, $this->client);
    }

    protected function notSent(string $message, array $outcome): \Throwable
    {
        return (new NotSentException($message, $this->request))->because($outcome);
    }

    protected function deliver(object $result): void
    {
        $this->result = $result;
    }
}
