<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Exception\ConnectException;
use GuzzleHttp\Exception\TransferException;
use GuzzleHttp\TransferStats;
use Holdoff\Internal\Scheduling\Failure;
use Psr\Http\Client\NetworkExceptionInterface;
use Psr\Http\Message\RequestInterface;

/**
 * Tells what kind of failure a Guzzle exception stands for.
 *
 * @internal
 */
final class GuzzleFailure
{
    /** Since Guzzle 8. */
    private const TIMEOUT_CLASS = 'GuzzleHttp\Exception\NetworkTimeoutException';

    /** For a transfer that holdoff ended. Guzzle 8 keeps ConnectException for calls that did not leave. */
    public static function timeout(string $message, #[\SensitiveParameter] RequestInterface $request): \Throwable
    {
        /** @var class-string<\Throwable> $class */
        $class = \class_exists(self::TIMEOUT_CLASS) ? self::TIMEOUT_CLASS : ConnectException::class;
        return (new \ReflectionClass($class))->newInstance($message, $request);
    }

    public static function of(\Throwable $error, ?TransferStats $stats): Failure
    {
        /** @var array<string, scalar|null> $context */
        $context = \method_exists($error, 'getHandlerContext') ? $error->getHandlerContext() : [];
        /** @var int|\Throwable|null $errno */
        $errno = $context['errno'] ?? $stats?->getHandlerErrorData();
        if ($error instanceof TransferException && \is_int($errno) && $errno !== 0) {
            return Failure::ofCurl($errno, $context ?: $stats?->getHandlerStats() ?? []);
        }
        return match (true) {
            $error instanceof ConnectException && \class_exists(self::TIMEOUT_CLASS) => Failure::Connect,
            \is_a($error, self::TIMEOUT_CLASS) => Failure::Timeout,
            $error instanceof NetworkExceptionInterface => Failure::Reset,
            default => Failure::Unknown,
        };
    }
}
