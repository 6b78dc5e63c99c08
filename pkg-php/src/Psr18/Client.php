<?php

declare(strict_types=1);

namespace Holdoff\Psr18;

use GuzzleHttp\Client as GuzzleClient;
use GuzzleHttp\Promise\PromiseInterface;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Internal\Psr18\Psr18Call;
use Holdoff\Symfony\Client as SymfonyClient;
use Holdoff\Symfony\NotSentException as SymfonyNotSent;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Client\NetworkExceptionInterface;
use Psr\Http\Message\RequestInterface;
use Psr\Http\Message\ResponseInterface;
use Symfony\Component\HttpClient\Psr18Client as SymfonyPsr18Client;
use Symfony\Contracts\HttpClient\HttpClientInterface;

/** holdoff around any PSR-18 client. */
final class Client implements ClientInterface
{
    /** @var array<string, mixed> */
    private array $options = [];
    private ?ClientInterface $withHoldoffInside = null;

    public function __construct(
        private readonly ClientInterface $inner,
        private readonly Holdoff $holdoff = new Holdoff(),
    ) {
    }

    /**
     * A copy whose calls have these options, since PSR-18 has no place for those of one call.
     *
     * @param array<string, mixed> $options
     */
    public function withOptions(#[\SensitiveParameter] array $options): self
    {
        $copy = new self($this->inner, $this->holdoff);
        $copy->options = $options + $this->options;
        return $copy;
    }

    public function sendRequest(#[\SensitiveParameter] RequestInterface $request): ResponseInterface
    {
        $this->withHoldoffInside ??= $this->putHoldoffInside();
        if ($this->withHoldoffInside === null) {
            /** @var ResponseInterface */
            return (new Psr18Call($this->holdoff->session, $this->inner, $request, $this->options))->response();
        }
        try {
            return $this->withHoldoffInside->sendRequest($request);
        } catch (NetworkExceptionInterface $error) {
            $cause = $error->getPrevious();
            if (!$cause instanceof SymfonyNotSent) {
                throw $error;
            }
            $notSent = new NotSentException($cause->getMessage(), $request, $cause);
            throw $notSent->because(['reason' => $cause->reason, 'retryAt' => $cause->retryAt]);
        }
    }

    /**
     * PSR-18 gives no hold on a transfer, nor sight of a client's default credentials. The adapters for Guzzle and
     * Symfony have both, so a copy of such a client gets its adapter.
     */
    private function putHoldoffInside(): ?ClientInterface
    {
        $client = $this->inner;
        if ($client::class === GuzzleClient::class && \method_exists($client, 'getConfig')) {
            /**
             * @var array{handler: callable(RequestInterface, array<string, mixed>): PromiseInterface,
             *     holdoff?: array<string, mixed>} $config
             * @mago-expect analysis:deprecated-method (Guzzle has no other way to read it)
             */
            $config = $client->getConfig();
            $config['handler'] = (new Middleware($this->holdoff))($config['handler']);
            $config['holdoff'] = $this->options + ($config['holdoff'] ?? []);
            return new GuzzleClient($config);
        }
        if ($client instanceof SymfonyPsr18Client && \property_exists($client, 'client')) {
            $transport = new \ReflectionProperty($client, 'client');
            /** @var HttpClientInterface $http */
            $http = $transport->getValue($client);
            $adapter = new SymfonyClient($http, $this->holdoff);
            $transport->setValue($copy = clone $client, $adapter->withOptions(['holdoff' => $this->options]));
            return $copy;
        }
        return null;
    }
}
