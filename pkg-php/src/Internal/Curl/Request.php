<?php

declare(strict_types=1);

namespace Holdoff\Internal\Curl;

use Holdoff\Internal\Headers;
use Holdoff\Internal\StreamBody;

/**
 * The checked arguments of a call, and the curl options that they come to.
 *
 * @internal
 */
final class Request
{
    /** Options that would hide the request or the response from holdoff, and the argument to use for each. */
    private const RESERVED = [
        \CURLOPT_URL => 'url',
        \CURLOPT_CUSTOMREQUEST => 'method',
        \CURLOPT_HTTPGET => 'method',
        \CURLOPT_POST => 'method',
        \CURLOPT_NOBODY => 'method',
        \CURLOPT_UPLOAD => 'method',
        \CURLOPT_HTTPHEADER => 'headers',
        \CURLOPT_POSTFIELDS => 'body',
        \CURLOPT_INFILE => 'body',
        \CURLOPT_READFUNCTION => 'body',
        \CURLOPT_FILE => 'sink',
        \CURLOPT_WRITEFUNCTION => 'sink',
    ];

    /** Left to itself, curl can wait for leave to send a body, and gives this type only to a string. */
    private const HEADERS_FOR_A_BODY = ['Expect:', 'Content-Type: application/x-www-form-urlencoded'];

    public readonly string $method;
    /** @var list<string> */
    public readonly array $headers;
    public readonly string|StreamBody $body;

    /**
     * @param list<array<array-key, string|list<string>>> $headerSets of which the first to have a name decides it
     * @param resource|null $sink
     * @param array<int, mixed> $curl
     */
    public function __construct(
        string $method,
        #[\SensitiveParameter] public readonly string $url,
        #[\SensitiveParameter] array $headerSets,
        #[\SensitiveParameter] mixed $body,
        public readonly mixed $sink,
        #[\SensitiveParameter] private readonly array $curl,
    ) {
        $this->method = \strtoupper($method);
        $this->headers = self::merged($headerSets);
        $problem = match (true) {
            !\preg_match('/^[A-Z_-]+$/D', $this->method) => 'The method must be one word',
            \strpbrk(\implode('', $this->headers), "\r\n\0") !== false => 'A header must not hold a line break',
            !\is_string($body ?? '') && !\is_resource($body) => 'The body must be a string or a stream',
            $sink !== null && !\is_resource($sink) => 'The sink must be a stream',
            (bool) ($taken = \array_intersect_key(self::RESERVED, $curl)) =>
                \sprintf('Use the argument "%s" in place of its curl option', \current($taken)),
            default => null,
        };
        if ($problem !== null) {
            throw new \InvalidArgumentException($problem);
        }
        $this->body = \is_resource($body) ? new StreamBody($body) : (string) $body;
    }

    /** The headers, with those that curl will make of the options that carry a credential. */
    public function headerText(): string
    {
        /** @var string|null $credential */
        $credential = $this->curl[\CURLOPT_XOAUTH2_BEARER] ?? $this->curl[\CURLOPT_USERPWD] ?? null;
        $lines = $credential === null ? $this->headers : [...$this->headers, "Authorization: $credential"];
        return \implode("\n", $lines);
    }

    /** @return array<int, mixed> for one attempt */
    public function options(bool $repeatable): array
    {
        $method = $this->method;
        $options = [\CURLOPT_URL => $this->url, \CURLOPT_HEADER => false] + $this->curl + [
            \CURLOPT_PROTOCOLS => \CURLPROTO_HTTP | \CURLPROTO_HTTPS,
            \CURLOPT_ENCODING => '',
        ];
        // When a connection that it reused dies, libcurl sends the request again by itself.
        $options = ($repeatable ? [] : [\CURLOPT_FRESH_CONNECT => true]) + $options + $this->bodyOptions();
        // A custom method would also be used after a redirect that asks for a GET.
        if ($method !== 'HEAD' && ($method !== 'POST' || isset($options[\CURLOPT_UPLOAD]))) {
            $options[\CURLOPT_CUSTOMREQUEST] = $method;
        }
        $headers = $this->body === '' ? $this->headers : self::merged([$this->headers, self::HEADERS_FOR_A_BODY]);
        return $options + [\CURLOPT_HTTPHEADER => $headers];
    }

    /** @return array<int, mixed> */
    private function bodyOptions(): array
    {
        $body = $this->body;
        if ($this->method === 'HEAD') {
            return [\CURLOPT_NOBODY => true];
        }
        if ($body instanceof StreamBody) {
            $body->rewind();
            return [
                \CURLOPT_UPLOAD => true,
                \CURLOPT_INFILESIZE => $body->size() ?? -1,
                \CURLOPT_READFUNCTION => static fn($curl, $file, int $bytes) => (string) \fread($body->stream, $bytes),
            ];
        }
        $sendsBody = $body !== '' || \in_array($this->method, ['POST', 'PUT', 'PATCH'], true);
        return $sendsBody ? [\CURLOPT_POSTFIELDS => $body] : [];
    }

    /**
     * @param list<array<array-key, string|list<string>>> $headerSets
     * @return list<string>
     */
    private static function merged(#[\SensitiveParameter] array $headerSets): array
    {
        $merged = [];
        foreach ($headerSets as $headers) {
            $byName = [];
            foreach (Headers::lines($headers) as $line) {
                $byName[\strtolower(\substr($line, 0, \strcspn($line, ':;')))][] = $line;
            }
            $merged += $byName;
        }
        return \array_merge(...\array_values($merged));
    }
}
