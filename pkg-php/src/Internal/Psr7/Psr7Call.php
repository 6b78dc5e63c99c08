<?php

declare(strict_types=1);

namespace Holdoff\Internal\Psr7;

use Holdoff\Internal\Headers;
use Holdoff\Internal\Scheduling\Call;
use Holdoff\Internal\Session;
use Psr\Http\Message\RequestInterface;

/**
 * A call whose request is a PSR-7 message.
 *
 * @internal
 */
abstract class Psr7Call extends Call
{
    /** Where the body stood at first, or null if it cannot seek. */
    private readonly ?int $bodyStart;

    public function __construct(
        Session $session,
        #[\SensitiveParameter] public readonly RequestInterface $request,
        #[\SensitiveParameter] mixed $options,
    ) {
        parent::__construct($session);
        $body = $request->getBody();
        $this->bodyStart = $body->isSeekable() ? $body->tell() : null;

        $uri = $request->getUri();
        // A mocked client takes a URL with no host, and a real one has its own error for that.
        $url = $uri->getHost() === '' ? 'http://unknown.invalid/' . \ltrim($uri->getPath(), '/') : (string) $uri;
        $oneShot = $this->bodyStart === null && $body->getSize() !== 0;
        $this->begin($request->getMethod(), $url, Headers::text($request->getHeaders()), $options, $oneShot);
    }

    /** The request, with its body as the caller gave it. */
    public function freshRequest(): RequestInterface
    {
        if ($this->bodyStart !== null && $this->request->getBody()->tell() !== $this->bodyStart) {
            $this->request->getBody()->seek($this->bodyStart);
        }
        return $this->request;
    }

    protected function requestBody(int $maxBytes): string
    {
        return $this->bodyStart === null ? '' : Peek::atSeekable($this->request->getBody(), $maxBytes);
    }
}
