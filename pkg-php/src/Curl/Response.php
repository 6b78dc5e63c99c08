<?php

declare(strict_types=1);

namespace Holdoff\Curl;

final class Response
{
    /**
     * @param array<string, list<string>> $headers by lower-case name
     * @param string $body empty if it went to a sink
     * @param array<string, mixed> $info from curl_getinfo
     */
    public function __construct(
        public readonly int $status,
        public readonly array $headers = [],
        public readonly string $body = '',
        public readonly array $info = [],
    ) {
    }

    /** A header's values, joined by commas. */
    public function header(string $name): ?string
    {
        $values = $this->headers[\strtolower($name)] ?? null;
        return $values === null ? null : \implode(', ', $values);
    }

    /** @throws \JsonException */
    public function json(): mixed
    {
        return \json_decode($this->body, true, flags: \JSON_THROW_ON_ERROR | \JSON_BIGINT_AS_STRING);
    }
}
