<?php

declare(strict_types=1);

namespace Holdoff\Curl;

use Holdoff\Holdoff;
use Holdoff\Internal\Curl\CurlCall;
use Holdoff\Internal\Curl\CurlTransport;
use Holdoff\Internal\Curl\Request;

/** A small HTTP client on plain ext-curl, with holdoff inside. */
final class Client
{
    private readonly CurlTransport $transport;

    /**
     * @param array<array-key, string|list<string>> $headers for every call: values by name, or whole lines
     * @param array<int, mixed> $curl CURLOPT_ options for every call
     */
    public function __construct(
        private readonly Holdoff $holdoff = new Holdoff(),
        #[\SensitiveParameter] private readonly array $headers = [],
        #[\SensitiveParameter] private readonly array $curl = [],
    ) {
        $this->transport = new CurlTransport();
    }

    /**
     * Makes a call, and returns the last response whatever its status. It takes the arguments of {@see start()}.
     *
     * @throws TransferException if no response came
     */
    public function request(
        string $method,
        #[\SensitiveParameter] string $url,
        #[\SensitiveParameter] mixed ...$arguments,
    ): Response {
        return $this->start($method, $url, ...$arguments)->wait();
    }

    /**
     * Starts a call without waiting. All that were started move on together while any one is waited for.
     *
     * @param array<array-key, string|list<string>> $headers values by name, or whole lines
     * @param string|resource|null $body a stream is sent from where it stands
     * @param mixed $json in place of a body, sent as JSON
     * @param resource|null $sink takes the last response's body, in place of memory
     * @param array<string, mixed> $holdoff holdoff's options for this call
     * @param array<int, mixed> $curl CURLOPT_ options, other than those that the arguments above stand for
     * @throws \InvalidArgumentException
     */
    public function start(
        string $method,
        #[\SensitiveParameter] string $url,
        #[\SensitiveParameter] array $headers = [],
        #[\SensitiveParameter] mixed $body = null,
        #[\SensitiveParameter] mixed $json = null,
        mixed $sink = null,
        #[\SensitiveParameter] array $holdoff = [],
        #[\SensitiveParameter] array $curl = [],
    ): Pending {
        $defaults = [$this->headers];
        if ($json !== null) {
            if ($body !== null) {
                throw new \InvalidArgumentException('Give either "body" or "json", not both');
            }
            $body = \json_encode($json, \JSON_THROW_ON_ERROR | \JSON_PRESERVE_ZERO_FRACTION);
            $defaults[] = ['Content-Type' => 'application/json'];
        }
        $request = new Request($method, $url, [$headers, ...$defaults], $body, $sink, $curl + $this->curl);
        return new Pending(new CurlCall($this->holdoff->session, $this->transport, $request, $holdoff));
    }
}
