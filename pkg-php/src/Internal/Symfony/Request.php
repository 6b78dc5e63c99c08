<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\StreamBody;
use Symfony\Contracts\HttpClient\HttpClientInterface;
use Symfony\Contracts\HttpClient\ResponseInterface;

/**
 * The arguments of one `request()`, which each attempt gives to the wrapped client again.
 *
 * @internal
 */
final class Request
{
    public readonly string $url;
    /** @var array<string, mixed> with the wrapped client's defaults */
    public readonly array $options;
    private readonly ?StreamBody $stream;

    /** @param array<string, mixed> $givenOptions */
    public function __construct(
        private readonly HttpClientInterface $client,
        Defaults $defaults,
        public readonly string $method,
        #[\SensitiveParameter] private readonly string $givenUrl,
        #[\SensitiveParameter] private readonly array $givenOptions,
    ) {
        [$this->url, $this->options] = $defaults->apply($method, $givenUrl, $givenOptions);
        $this->stream = is_resource($this->options['body']) ? new StreamBody($this->options['body']) : null;
    }

    /** A callback or an iterator may give nothing the second time, and so may a file among a form's fields. */
    public function isOneShot(): bool
    {
        $parts = [$this->options['body']];
        $oneShot = false;
        array_walk_recursive($parts, static function (mixed $part) use (&$oneShot): void {
            $oneShot = $oneShot || !is_scalar($part ?? '');
        });
        return $this->stream?->isOneShot() ?? $oneShot;
    }

    public function peek(int $maxBytes): string
    {
        $body = $this->options['body'];
        $body = is_array($body) ? http_build_query($body) : $body;
        return is_string($body) ? substr($body, 0, $maxBytes) : $this->stream?->peek($maxBytes) ?? '';
    }

    /** @param \Closure(): mixed $onProgress called before the user's own, if there is a time limit */
    public function send(?float $timeoutMs, bool $repeatable, \Closure $onProgress): ResponseInterface
    {
        $this->stream?->rewind();
        // The response buffers only the answer that is kept.
        $options = ['buffer' => false] + $this->givenOptions;
        if ($timeoutMs !== null) {
            // The native client blocks until the headers, and only this can end that.
            $options['timeout'] = min($this->options['timeout'], $timeoutMs / 1e3);
            $own = $this->options['on_progress'];
            $options['on_progress'] = static function (mixed ...$progress) use ($onProgress, $own): void {
                $onProgress();
                $own === null || $own(...$progress);
            };
        }
        // When a connection that it reused dies, libcurl sends the request again by itself.
        if (!$repeatable && extension_loaded('curl')) {
            $options['extra']['curl'] = [CURLOPT_FRESH_CONNECT => true] + ($this->options['extra']['curl'] ?? []);
        }
        return $this->client->request($this->method, $this->givenUrl, $options);
    }
}
