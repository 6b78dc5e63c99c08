<?php

declare(strict_types=1);

namespace Holdoff\Internal\Psr7;

use Psr\Http\Message\ResponseInterface;
use Psr\Http\Message\StreamInterface;

/**
 * Reads the start of a body, and leaves all of it for the next reader.
 *
 * @internal
 */
final class Peek
{
    /** @return array{string, ResponseInterface} the start of the body, and the response to use from now on */
    public static function atResponse(ResponseInterface $response, int $maxBytes, float $maxMs): array
    {
        $body = $response->getBody();
        if ($body->isSeekable()) {
            return [self::atSeekable($body, $maxBytes, $maxMs), $response];
        }
        $start = self::read($body, $maxBytes, $maxMs);
        return [$start, $response->withBody(new PrefixedStream($start, $body))];
    }

    public static function atSeekable(StreamInterface $body, int $maxBytes, float $maxMs = \INF): string
    {
        $position = $body->tell();
        $body->seek(0);
        $start = self::read($body, $maxBytes, $maxMs);
        $body->seek($position);
        return $start;
    }

    private static function read(StreamInterface $body, int $maxBytes, float $maxMs): string
    {
        $until = \hrtime(true) + $maxMs * 1e6;
        $start = '';
        try {
            do {
                $start .= $piece = $body->read($maxBytes - \strlen($start));
                if ($piece === '' && ($body->eof() || !\is_finite($maxMs))) {
                    break;
                }
                if ($piece === '') {
                    \usleep(1000);
                }
            } while (\strlen($start) < $maxBytes && \hrtime(true) < $until);
        } catch (\RuntimeException) {
            // What came before the fault is still the caller's.
        }
        return $start;
    }
}
