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
        $open = $cancelledBefore = $drivers = [];
        foreach ($responses as $response) {
            $open[\spl_object_id($response)] = $response;
            $cancelledBefore[\spl_object_id($response)] = $response->reader->cancelled;
            $drivers[\spl_object_id($response->call->scheduler)] = $response->call;
        }

        // Below zero until the calls have been driven, so that even a timeout of 0 looks at them once.
        $idleMs = -1.0;
        $givenMs = \abs($timeout ?? \INF) * 1e3;
        while ($open !== []) {
            $waitMs = $givenMs;
            $yielded = false;
            foreach ($open as $id => $response) {
                if ($response->call->result === null && $idleMs < $givenMs) {
                    continue;
                }
                $reader = $response->reader;
                $ownMs = $reader->hasHeaders ? $response->call->request->options['timeout'] * 1e3 : \INF;
                $limitMs = $timeout === null ? $ownMs : $givenMs;
                // One that is cancelled during the stream leaves it in silence.
                while ($reader->cancelled === $cancelledBefore[$id]) {
                    $chunk = $reader->next() ?? ($idleMs >= $limitMs ? $reader->timeout() : null);
                    if ($chunk === null) {
                        $waitMs = \min($waitMs, $limitMs);
                        continue 2;
                    }
                    $yielded = true;
                    yield $response => $chunk;
                    // An error that the caller did not look at is thrown here, by `isFirst()`.
                    if (!($chunk instanceof ErrorChunk && $chunk->didThrow()) && $chunk->isFirst()) {
                        $response->throwIfUnchecked();
                    }
                    if ($chunk instanceof ErrorChunk || $chunk->isLast()) {
                        break;
                    }
                    $idleMs = -1.0;
                }
                unset($open[$id]);
            }
            // While the caller had a chunk, it may have moved the other responses on.
            if ($open !== [] && !$yielded) {
                $idleMs = \max(0.0, $idleMs);
                $idleMs += self::drive($drivers, $waitMs - $idleMs, polled: $timeout !== null);
            }
        }
    }

    /**
     * @param array<int, SymfonyCall> $calls one for each scheduler
     * @return float how long it took
     */
    private static function drive(array $calls, float $ms, bool $polled): float
    {
        $began = \hrtime(true);
        foreach ($calls as $call) {
            $call->transport->polled = $polled;
            try {
                $call->scheduler->advance(\count($calls) > 1 ? \min($ms, Scheduler::TURN_MS) : $ms);
            } finally {
                $call->transport->polled = false;
            }
        }
        return (\hrtime(true) - $began) / 1e6;
    }
}
