<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\Scheduling\Scheduler;
use Symfony\Component\HttpClient\Chunk\ErrorChunk;
use Symfony\Contracts\HttpClient\ChunkInterface;

/**
 * The loop behind `stream()`, which drives the calls while it waits for their chunks.
 *
 * @internal
 */
final class Chunks
{
    /**
     * @param iterable<array-key, Response> $responses
     * @param float|null $timeout in seconds. Without one, a call is not idle while holdoff holds it.
     * @return \Generator<Response, ChunkInterface>
     */
    public static function of(iterable $responses, ?float $timeout): \Generator
    {
        $open = [];
        foreach ($responses as $response) {
            $open[spl_object_id($response)] = $response;
        }

        // Null until the calls have been driven, so that even a timeout of 0 looks at them once.
        $idleMs = null;
        while ($open !== []) {
            $waitMs = INF;
            foreach ($open as $id => $response) {
                $reader = $response->reader;
                $ownTimeout = $reader->hasHeaders ? $response->call->request->options['timeout'] : INF;
                $limitMs = abs($timeout ?? $ownTimeout) * 1e3;
                while ($chunk = $reader->next() ?? (($idleMs ?? -1) >= $limitMs ? $reader->timeout() : null)) {
                    yield $response => $chunk;
                    // An error that the caller did not look at is thrown here, by `isFirst()`.
                    if (!($chunk instanceof ErrorChunk && $chunk->didThrow()) && $chunk->isFirst()) {
                        $response->throwIfUnchecked();
                    }
                    if ($chunk instanceof ErrorChunk || $chunk->isLast()) {
                        unset($open[$id]);
                        continue 2;
                    }
                    $idleMs = null;
                }
                $waitMs = min($waitMs, $limitMs - ($idleMs ?? 0.0));
            }
            if ($open !== []) {
                $idleMs = ($idleMs ?? 0.0) + self::drive($open, $waitMs, polled: $timeout !== null);
            }
        }
    }

    /**
     * @param array<int, Response> $responses
     * @return float how long it took
     */
    private static function drive(array $responses, float $ms, bool $polled): float
    {
        $began = hrtime(true);
        $calls = [];
        foreach ($responses as $response) {
            $calls[spl_object_id($response->call->scheduler)] = $response->call;
        }
        foreach ($calls as $call) {
            $call->transport->polled = $polled;
            try {
                $call->scheduler->advance(count($calls) > 1 ? min($ms, Scheduler::TURN_MS) : $ms);
            } finally {
                $call->transport->polled = false;
            }
        }
        return (hrtime(true) - $began) / 1e6;
    }
}
