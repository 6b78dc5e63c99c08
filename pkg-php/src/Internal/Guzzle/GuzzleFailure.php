<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Exception\ConnectException;
use GuzzleHttp\Exception\TransferException;
use GuzzleHttp\TransferStats;
use Holdoff\Internal\Scheduling\Failure;
use Psr\Http\Client\NetworkExceptionInterface;

/**
 * Tells what kind of failure a Guzzle exception stands for.
 *
 * @internal
 */
final class GuzzleFailure
{
    /** Since Guzzle 8. */
    public const TIMEOUT_CLASS = 'GuzzleHttp\Exception\NetworkTimeoutException';

    /** Before Guzzle 8, a ConnectException can also mean that the request left and no answer came. */
    public static function hasTypedErrors(): bool
    {
        return class_exists(self::TIMEOUT_CLASS);
    }

    public static function of(\Throwable $error, ?TransferStats $stats): Failure
    {
        $context = method_exists($error, 'getHandlerContext') ? $error->getHandlerContext() : [];
        $errno = $context['errno'] ?? $stats?->getHandlerErrorData();
        if ($error instanceof TransferException && is_int($errno) && $errno !== 0) {
            return Failure::ofCurl($errno, $context ?: $stats->getHandlerStats());
        }
        return match (true) {
            $error instanceof ConnectException && self::hasTypedErrors() => Failure::Connect,
            is_a($error, self::TIMEOUT_CLASS) => Failure::Timeout,
            $error instanceof NetworkExceptionInterface => Failure::Reset,
            default => Failure::Unknown,
        };
    }
}
