<?php

declare(strict_types=1);

namespace Holdoff\Internal\Psr18;

use Holdoff\Internal\Psr7\Peek;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Scheduling\Failure;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Client\NetworkExceptionInterface;
use Psr\Http\Message\ResponseInterface;

/**
 * One blocking `sendRequest`, which nothing can interrupt.
 *
 * @internal
 */
final class Psr18Attempt extends Attempt
{
    private ?ResponseInterface $response = null;

    public function __construct(private readonly Psr18Call $owner, private readonly ClientInterface $client)
    {
        parent::__construct($owner);
    }

    protected function transmit(?float $timeoutMs, bool $repeatable): void
    {
        $request = $this->owner->freshRequest();
        // libcurl sends again by itself when a connection that it reused dies. From here it cannot be told to take a
        // new one, but the next call can be kept from finding this one.
        if (!$repeatable && !$request->hasHeader('Connection')) {
            $request = $request->withHeader('Connection', 'close');
        }
        try {
            $this->response = $this->client->sendRequest($request);
        } catch (NetworkExceptionInterface $error) {
            // PSR-18 does not say whether the request left.
            $this->failed(Failure::Reset, $error);
            return;
        }
        $this->gotHeaders($this->response->getStatusCode(), $this->response->getHeaders());
        $this->completed($this->response);
    }

    protected function peek(int $maxBytes, float $maxMs): string
    {
        $response = $this->response ?? throw new \LogicException('No response has come');
        [$start, $this->response] = Peek::atResponse($response, $maxBytes, $maxMs);
        return $start;
    }

    protected function stop(): void
    {
        $this->response = null;
    }

    protected function interruption(string $message): \Throwable
    {
        return new \LogicException($message);
    }

    protected function handOver(object $result): object
    {
        return $this->response ?? $result;
    }
}
