<?php

declare(strict_types=1);

namespace Holdoff\Psr18;

use GuzzleHttp\Client as GuzzleClient;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Internal\Psr18\Psr18Call;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Message\RequestInterface;
use Psr\Http\Message\ResponseInterface;

/** holdoff around any PSR-18 client. */
final class Client implements ClientInterface
{
    /** @var array<string, mixed> */
    private array $options = [];
    private ?ClientInterface $guzzle = null;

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
        if ($this->inner::class === GuzzleClient::class && method_exists($this->inner, 'getConfig')) {
            return ($this->guzzle ??= $this->withMiddleware($this->inner))->sendRequest($request);
        }
        return (new Psr18Call($this->holdoff->session, $this->inner, $request, $this->options))->response();
    }

    /** PSR-18 gives no hold on a transfer, nor sight of a client's default credentials. Middleware has both. */
    private function withMiddleware(GuzzleClient $client): GuzzleClient
    {
        $config = $client->getConfig();
        $config['handler'] = (new Middleware($this->holdoff))($config['handler']);
        $config['holdoff'] = $this->options + ($config['holdoff'] ?? []);
        return new GuzzleClient($config);
    }
}
