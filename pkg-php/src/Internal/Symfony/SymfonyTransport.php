<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\Scheduling\Transport;
use Symfony\Contracts\HttpClient\HttpClientInterface;

/**
 * Streams the wrapped client's responses, and gives each chunk to its attempt.
 *
 * @internal
 */
final class SymfonyTransport implements Transport
{
    /** Time limits that begin during a sleep are noticed after it. */
    private const LONGEST_SLEEP_MS = 50.0;
    /** With no time at all, Symfony reports one response's silence before it looks at the next. */
    private const SHORTEST_SLEEP_MS = 0.1;
    private const CHUNKS_IN_A_TURN = 64;
    /** Each new stream makes curl read a hundred chunks more, which would pile up if it came at every turn. */
    private const TURNS_FOR_EACH_WATCH = 8;

    /** Whether whoever waits has given a timeout of their own, which in Symfony replaces the `timeout` option. */
    public bool $polled = false;

    /** @var array<int, SymfonyAttempt> by response */
    private array $attempts = [];
    /** @var array<int, \Generator<int, int>> the open streams of those that have chunks ready */
    private array $flowing = [];
    private int $turns = 0;
    /** Runs only while the transfers are driven, as Symfony's idle timeout does. */
    private float $clockMs = 0.0;
    /** A transfer that waits for a connection is not idle while those before it end. */
    private float $lastEndAt = 0.0;

    public function __construct(private readonly HttpClientInterface $client)
    {
    }

    public function add(SymfonyAttempt $attempt): void
    {
        $attempt->startedAt = $this->clockMs;
        $this->attempts[spl_object_id($attempt->response)] = $attempt;
    }

    public function ended(SymfonyAttempt $attempt): void
    {
        $this->lastEndAt = $this->clockMs;
        $this->remove($attempt);
    }

    /** @return bool whether it was under way */
    public function remove(SymfonyAttempt $attempt): bool
    {
        $id = isset($attempt->response) ? spl_object_id($attempt->response) : 0;
        $wasUnderWay = isset($this->attempts[$id]);
        unset($this->attempts[$id], $this->flowing[$id]);
        return $wasUnderWay;
    }

    public function isBusy(): bool
    {
        return $this->attempts !== [];
    }

    public function advance(float $ms): void
    {
        $began = hrtime(true);
        if ($this->flowing === [] || ++$this->turns % self::TURNS_FOR_EACH_WATCH === 0) {
            $this->watchQuietOnes($this->flowing === [] ? min($ms, self::LONGEST_SLEEP_MS) : 0.0);
        }
        foreach ($this->flowing as $id => $chunks) {
            for ($left = self::CHUNKS_IN_A_TURN; $left > 0 && $chunks->valid(); $left--) {
                $chunks->next();
            }
            if (!$chunks->valid()) {
                unset($this->flowing[$id]);
            }
        }

        $before = $this->clockMs;
        $this->clockMs += $this->polled ? 0.0 : (hrtime(true) - $began) / 1e6;
        if (floor($before / self::LONGEST_SLEEP_MS) < floor($this->clockMs / self::LONGEST_SLEEP_MS)) {
            foreach ($this->attempts as $attempt) {
                $attempt->wasIdleFor($before - max($attempt->startedAt, $this->lastEndAt));
            }
        }
    }

    /** Waits for a chunk. The stream is then left, since it cannot be asked whether the next is ready. */
    private function watchQuietOnes(float $ms): void
    {
        $quiet = array_diff_key($this->attempts, $this->flowing);
        $id = $quiet === [] ? null : $this->deliver($quiet, max(self::SHORTEST_SLEEP_MS, $ms))->current();
        if ($id !== null) {
            $this->flowing[$id] = $this->deliver([$id => $this->attempts[$id]], 0.0);
        }
    }

    /**
     * Gives chunks to their attempts, until one has no more or is silent for `$ms`.
     *
     * @param array<int, SymfonyAttempt> $attempts
     * @return \Generator<int, int> after each chunk, the key of its attempt
     */
    private function deliver(array $attempts, float $ms): \Generator
    {
        try {
            foreach ($this->client->stream(array_column($attempts, 'response'), $ms / 1e3) as $response => $chunk) {
                if (!$attempts[spl_object_id($response)]->take($chunk)) {
                    return;
                }
                yield spl_object_id($response);
            }
        } catch (\Throwable $error) {
            // Symfony throws what a callback did, and marks the response if it knows which.
            $marked = array_filter($attempts, static fn(SymfonyAttempt $a) => $a->response->getInfo('error') !== null);
            (current($marked) ?: throw $error)->fail($error);
        }
    }
}
