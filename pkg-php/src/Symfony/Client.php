<?php

declare(strict_types=1);

namespace Holdoff\Symfony;

use Holdoff\Holdoff;
use Holdoff\Internal\Symfony\Chunks;
use Holdoff\Internal\Symfony\Defaults;
use Holdoff\Internal\Symfony\Request;
use Holdoff\Internal\Symfony\Response;
use Holdoff\Internal\Symfony\SymfonyCall;
use Holdoff\Internal\Symfony\SymfonyTransport;
use Symfony\Component\HttpClient\Response\ResponseStream;
use Symfony\Contracts\HttpClient\HttpClientInterface;
use Symfony\Contracts\HttpClient\ResponseInterface;
use Symfony\Contracts\HttpClient\ResponseStreamInterface;
use Symfony\Contracts\Service\ResetInterface;

/**
 * holdoff around a Symfony HTTP client. Responses are lazy, and all move on together while any one is waited for.
 * Options for one call go in the request option `holdoff`.
 */
final class Client implements HttpClientInterface, ResetInterface
{
    private const OWN = ['holdoff' => true];

    private readonly SymfonyTransport $transport;
    private Defaults $defaults;
    private mixed $callOptions = null;

    public function __construct(private HttpClientInterface $inner, private readonly Holdoff $holdoff = new Holdoff())
    {
        $this->transport = new SymfonyTransport($inner);
        $this->defaults = new Defaults($inner);
    }

    public function request(
        string $method,
        #[\SensitiveParameter] string $url,
        #[\SensitiveParameter] array $options = [],
    ): ResponseInterface {
        $request = new Request($this->inner, $this->defaults, $method, $url, \array_diff_key($options, self::OWN));
        $session = $this->holdoff->session;
        $call = new SymfonyCall($session, $this->transport, $request, $options['holdoff'] ?? $this->callOptions);
        return new Response($this, $call);
    }

    /** @param ResponseInterface|iterable<array-key, ResponseInterface> $responses */
    public function stream(mixed $responses, ?float $timeout = null): ResponseStreamInterface
    {
        /** @var iterable<array-key, Response> $responses */
        $responses = $responses instanceof ResponseInterface ? [$responses] : $responses;
        return new ResponseStream(Chunks::of($responses, $timeout));
    }

    public function withOptions(#[\SensitiveParameter] array $options): static
    {
        $copy = clone $this;
        $copy->callOptions = $options['holdoff'] ?? $this->callOptions;
        $copy->inner = $this->inner->withOptions(\array_diff_key($options, self::OWN));
        $copy->defaults = new Defaults($copy->inner);
        return $copy;
    }

    /** Resets the wrapped client, as Symfony does between requests. What is known of limits stays. */
    public function reset(): void
    {
        if ($this->inner instanceof ResetInterface) {
            $this->inner->reset();
        }
    }
}
