<?php

declare(strict_types=1);

namespace Holdoff\Internal\Psr18;

use Holdoff\Internal\Psr7\Psr7Call;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Session;
use Holdoff\Psr18\NotSentException;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Message\RequestInterface;

/** @internal */
final class Psr18Call extends Psr7Call
{
    /** @param array<string, mixed> $options */
    public function __construct(
        Session $session,
        private readonly ClientInterface $client,
        #[\SensitiveParameter] RequestInterface $request,
        #[\SensitiveParameter] array $options,
    ) {
        parent::__construct($session, $request, $options);
    }

    protected function newAttempt(): Attempt
    {
        return new Psr18Attempt($this, $this->client);
    }

    protected function notSent(string $message, array $outcome): \Throwable
    {
        return (new NotSentException($message, $this->request))->because($outcome);
    }
}
