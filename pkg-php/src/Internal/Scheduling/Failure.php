<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

/**
 * How an attempt failed, in the protocol's terms.
 *
 * @internal
 */
enum Failure: string
{
    /** Provably nothing was sent. */
    case Connect = 'connect';
    case Timeout = 'timeout';
    case Reset = 'reset';
    case Unknown = 'unknown';

    // From libcurl's curl.h. PHP has no constants for several of them, and none without ext-curl.
    private const CURL_TIMED_OUT = 28;
    /** The proxy or the host was not found, the connection was refused, or the TLS handshake broke. */
    private const CURL_NO_CONNECTION = [5, 6, 7, 35];
    /** HTTP/2 and HTTP/3 faults, a short body, an empty reply, a failed send or receive, a resend that was stopped. */
    private const CURL_BROKEN = [16, 92, 95, 18, 52, 55, 56, 65];

    /** @param array<array-key, mixed> $info from curl_getinfo */
    public static function ofCurl(int $errno, array $info): self
    {
        // libcurl can fail to connect after it has sent: to a redirect's target, or to replace a connection that died.
        $nothingSent = empty($info['request_size']) && empty($info['redirect_count']);
        return match (true) {
            \in_array($errno, self::CURL_NO_CONNECTION, true) => $nothingSent ? self::Connect : self::Reset,
            \in_array($errno, self::CURL_BROKEN, true) => self::Reset,
            $errno !== self::CURL_TIMED_OUT => self::Unknown,
            $nothingSent && ($info['pretransfer_time'] ?? null) === 0.0 => self::Connect,
            default => self::Timeout,
        };
    }
}
