<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\Shapes;
use Holdoff\Internal\StreamBody;
use Symfony\Contracts\HttpClient\HttpClientInterface;
use Symfony\Contracts\HttpClient\ResponseInterface;

/**
 * The arguments of one `request()`, which each attempt gives to the wrapped client again.
 *
 * @phpstan-import-type SymfonyOptions from Shapes
 * @internal
 */
final class Request
{
    public readonly string $url;
    /** @var SymfonyOptions with the wrapped client's defaults */
    public readonly array $options;
    private readonly ?StreamBody $stream;

    /** @param array<array-key, mixed> $givenOptions */
    public function __construct(
        private readonly HttpClientInterface $client,
        Defaults $defaults,
        public readonly string $method,
        #[\SensitiveParameter] private readonly string $givenUrl,
        #[\SensitiveParameter] private readonly array $givenOptions,
    ) {
        [$this->url, $this->options] = $defaults->apply($method, $givenUrl, $givenOptions);
        $this->stream = \is_resource($this->options['body']) ? new StreamBody($this->options['body']) : null;
    }

    /** A callback or an iterator may give nothing the second time, and so may a file among a form's fields. */
    public function isOneShot(): bool
    {
        return $this->stream?->isOneShot() ?? !self::isPlain($this->options['body']);
    }

    public function peek(int $maxBytes): string
    {
        /** @var string|resource|object $body */
        $body = \is_array($this->options['body']) ? \http_build_query($this->options['body']) : $this->options['body'];
        return \is_string($body) ? \substr($body, 0, $maxBytes) : $this->stream?->peek($maxBytes) ?? '';
    }

    /** @param \Closure(): mixed $onProgress called before the user's own */
    public function send(?float $timeoutMs, bool $repeatable, \Closure $onProgress): ResponseInterface
    {
        $this->stream?->rewind();
        // The response buffers only the answer that is kept.
        $options = ['buffer' => false] + $this->givenOptions;
        $own = $this->options['on_progress'];
        $options['on_progress'] = static function (mixed ...$progress) use ($onProgress, $own): void {
            $onProgress();
            if ($own !== null) {
                $own(...$progress);
            }
        };
        if ($timeoutMs !== null) {
            // The native client blocks until the headers, and only this can end that.
            $options['timeout'] = \min($this->options['timeout'], $timeoutMs / 1e3);
        }
        // When a connection that it reused dies, libcurl sends the request again by itself.
        if (!$repeatable && \extension_loaded('curl')) {
            $extra = $this->options['extra'];
            $options['extra'] = ['curl' => [\CURLOPT_FRESH_CONNECT => true] + ($extra['curl'] ?? [])] + $extra;
        }
        return $this->client->request($this->method, $this->givenUrl, $options);
    }

    private static function isPlain(mixed $part): bool
    {
        return \is_array($part) ? \array_filter($part, self::isPlain(...)) === $part : \is_scalar($part ?? '');
    }
}
