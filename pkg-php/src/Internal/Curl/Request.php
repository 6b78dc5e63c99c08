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
        CURLOPT_URL => 'url',
        CURLOPT_CUSTOMREQUEST => 'method',
        CURLOPT_HTTPGET => 'method',
        CURLOPT_POST => 'method',
        CURLOPT_NOBODY => 'method',
        CURLOPT_UPLOAD => 'method',
        CURLOPT_HTTPHEADER => 'headers',
        CURLOPT_POSTFIELDS => 'body',
        CURLOPT_INFILE => 'body',
        CURLOPT_READFUNCTION => 'body',
        CURLOPT_FILE => 'sink',
        CURLOPT_WRITEFUNCTION => 'sink',
    ];

    public readonly string $method;
    /** @var list<string> */
    public readonly array $headers;
    public readonly string|StreamBody $body;

    /**
     * @param list<array<array-key, mixed>> $headerSets of which the first to have a name decides it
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
        $this->method = strtoupper($method);
        $this->headers = self::merged($headerSets);
        $problem = match (true) {
            !preg_match('/^[A-Z_-]+$/D', $this->method) => 'The method must be one word',
            strpbrk(implode('', $this->headers), "\r\n\0") !== false => 'A header must not hold a line break',
            !is_string($body ?? '') && !is_resource($body) => 'The body must be a string or a stream',
            $sink !== null && !is_resource($sink) => 'The sink must be a stream',
            (bool) ($taken = array_intersect_key(self::RESERVED, $curl)) =>
                sprintf('Use the argument "%s" in place of its curl option', current($taken)),
            default => null,
        };
        if ($problem !== null) {
            throw new \InvalidArgumentException($problem);
        }
        $this->body = is_resource($body) ? new StreamBody($body) : (string) $body;
    }

    /** The headers, with those that curl will make of the options that carry a credential. */
    public function headerText(): string
    {
        $credential = $this->curl[CURLOPT_XOAUTH2_BEARER] ?? $this->curl[CURLOPT_USERPWD] ?? null;
        return Headers::text($credential === null ? $this->headers : [...$this->headers, "Authorization: $credential"]);
    }

    /** @return array<int, mixed> for one attempt */
    public function options(bool $repeatable): array
    {
        $method = $this->method;
        $options = [CURLOPT_URL => $this->url, CURLOPT_HEADER => false] + $this->curl + [
            CURLOPT_PROTOCOLS => CURLPROTO_HTTP | CURLPROTO_HTTPS,
            CURLOPT_ENCODING => '',
        ];
        $options += $method === 'HEAD' ? [CURLOPT_NOBODY => true] : $this->bodyOptions($repeatable);
        // A custom method would also be used after a redirect that asks for a GET.
        if ($method !== 'HEAD' && ($method !== 'POST' || isset($options[CURLOPT_UPLOAD]))) {
            $options[CURLOPT_CUSTOMREQUEST] = $method;
        }
        return $options + [CURLOPT_HTTPHEADER => self::merged([$this->headers, $this->defaultHeaders()])];
    }

    /**
     * When a connection that it reused dies, libcurl sends the request again by itself, unless the connection was new
     * or the body came from a callback, which it cannot rewind. The callback saves a handshake.
     *
     * @return array<int, mixed>
     */
    private function bodyOptions(bool $repeatable): array
    {
        $body = $this->body;
        if ($body instanceof StreamBody) {
            $body->rewind();
            $size = $body->size();
            $read = static fn(int $length): string => (string) fread($body->stream, $length);
            return self::upload($read, $size) + [CURLOPT_FRESH_CONNECT => !$repeatable && !$size];
        }
        $mayRewind = !empty($this->curl[CURLOPT_FOLLOWLOCATION]) || isset($this->curl[CURLOPT_HTTPAUTH]);
        if ($repeatable || $mayRewind || $body === '') {
            $sendsBody = $body !== '' || in_array($this->method, ['POST', 'PUT', 'PATCH'], true);
            return [CURLOPT_FRESH_CONNECT => !$repeatable] + ($sendsBody ? [CURLOPT_POSTFIELDS => $body] : []);
        }
        $offset = 0;
        return self::upload(static function (int $length) use ($body, &$offset): string {
            $offset += $length;
            return substr($body, $offset - $length, $length);
        }, strlen($body));
    }

    /** @return list<string> */
    private function defaultHeaders(): array
    {
        // Left to itself, curl can wait for leave to send a body, and gives this type only to a string.
        return $this->body === '' ? [] : ['Expect:', 'Content-Type: application/x-www-form-urlencoded'];
    }

    /**
     * @param \Closure(int): string $read
     * @return array<int, mixed>
     */
    private static function upload(\Closure $read, ?int $size): array
    {
        return [
            CURLOPT_UPLOAD => true,
            CURLOPT_INFILESIZE => $size ?? -1,
            CURLOPT_READFUNCTION => static fn(\CurlHandle $handle, mixed $file, int $length): string => $read($length),
        ];
    }

    /**
     * @param list<array<array-key, mixed>> $headerSets
     * @return list<string>
     */
    private static function merged(#[\SensitiveParameter] array $headerSets): array
    {
        $merged = [];
        foreach ($headerSets as $headers) {
            $byName = [];
            foreach (Headers::lines($headers) as $line) {
                $byName[strtolower(substr($line, 0, strcspn($line, ':;')))][] = $line;
            }
            $merged += $byName;
        }
        return array_merge(...array_values($merged));
    }
}
