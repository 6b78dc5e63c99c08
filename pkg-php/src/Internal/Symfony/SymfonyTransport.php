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

    /** @var array<int, SymfonyAttempt> those that Symfony has */
    private array $attempts = [];
    /** @var array<int, \Generator<int, int>> the open streams of those that have chunks ready */
    private array $flowing = [];
    private int $turns = 0;
    private readonly Backlog $backlog;
    /** Runs only while the transfers are driven, as Symfony's idle timeout does. */
    private float $clockMs = 0.0;
    /** @var array<int, float> on that clock, when each attempt that has no headers will have been idle too long */
    private array $idleAt = [];

    public function __construct(private readonly HttpClientInterface $client)
    {
        $this->backlog = new Backlog();
    }

    public function add(SymfonyAttempt $attempt): void
    {
        if ($this->backlog->admit($attempt)) {
            $this->open($attempt);
        }
    }

    public function started(SymfonyAttempt $attempt, float $idleLimitMs): void
    {
        $this->backlog->remove($attempt);
        $this->idleAt[\spl_object_id($attempt)] = $this->clockMs + $idleLimitMs;
    }

    /** @return bool whether Symfony was running it */
    public function remove(SymfonyAttempt $attempt): bool
    {
        $id = \spl_object_id($attempt);
        $wasRunning = isset($this->attempts[$id]);
        unset($this->attempts[$id], $this->flowing[$id], $this->idleAt[$id]);
        $this->backlog->remove($attempt);
        return $wasRunning;
    }

    public function isBusy(): bool
    {
        return $this->attempts !== [] || !$this->backlog->isEmpty();
    }

    public function advance(float $ms): void
    {
        $began = \hrtime(true);
        $firstIdleAt = $this->polled ? \INF : \min([\INF, ...$this->idleAt]);
        $ms = \min($ms, self::LONGEST_SLEEP_MS, $firstIdleAt - $this->clockMs);
        foreach ($this->backlog->release() as $attempt) {
            $this->open($attempt);
            $ms = 0.0;
        }
        if ($this->flowing === [] || ++$this->turns % self::TURNS_FOR_EACH_WATCH === 0) {
            $found = $this->watchQuietOnes($this->flowing === [] ? $ms : 0.0);
            // All that are ready are taken before more are released, or they would pile up in Symfony instead.
            while ($found && !$this->backlog->isEmpty()) {
                $found = $this->watchQuietOnes(0.0);
            }
        }
        foreach ($this->flowing as $id => $chunks) {
            for ($left = self::CHUNKS_IN_A_TURN; $left > 0 && $chunks->valid(); $left--) {
                $chunks->next();
            }
            if (!$chunks->valid()) {
                unset($this->flowing[$id]);
            }
        }

        $this->clockMs += $this->polled ? 0.0 : (\hrtime(true) - $began) / 1e6;
        foreach (\array_keys(\array_filter($this->idleAt, fn(float $at): bool => $at <= $this->clockMs)) as $id) {
            unset($this->idleAt[$id]);
            ($this->attempts[$id] ?? null)?->wasIdle();
        }
    }

    /** An answer that waits unread is not late. */
    public function lookAt(SymfonyAttempt $attempt): void
    {
        $this->deliver([$attempt], 0.0)->current();
    }

    private function open(SymfonyAttempt $attempt): void
    {
        $this->attempts[\spl_object_id($attempt)] = $attempt;
        $attempt->open();
    }

    /** Waits for a chunk. The stream is then left, since it cannot be asked whether the next is ready. */
    private function watchQuietOnes(float $ms): bool
    {
        $quiet = \array_diff_key($this->attempts, $this->flowing);
        $id = $quiet === [] ? null : $this->deliver($quiet, \max(self::SHORTEST_SLEEP_MS, $ms))->current();
        if ($id !== null) {
            $this->flowing[$id] = $this->deliver([$this->attempts[$id]], 0.0);
        }
        return $id !== null;
    }

    /**
     * Gives chunks to their attempts, until one has no more or is silent for `$ms`.
     *
     * @param array<int, SymfonyAttempt> $attempts
     * @return \Generator<int, int> after each chunk, the key of its attempt
     */
    private function deliver(array $attempts, float $ms): \Generator
    {
        $responses = \array_column($attempts, 'response');
        $owners = \array_combine(\array_map(\spl_object_id(...), $responses), $attempts);
        try {
            foreach ($this->client->stream($responses, $ms / 1e3) as $response => $chunk) {
                $attempt = $owners[\spl_object_id($response)];
                if (!$attempt->take($chunk)) {
                    return;
                }
                yield \spl_object_id($attempt);
            }
        } catch (\Throwable $error) {
            // Symfony throws what a callback did, and marks the response if it knows which.
            $marked = \array_filter($attempts, static fn(SymfonyAttempt $a) => $a->response->getInfo('error') !== null);
            (\current($marked) ?: throw $error)->fail($error);
        }
    }
}
