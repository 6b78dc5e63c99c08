<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Exception\BadResponseException;
use GuzzleHttp\Promise\Create;
use GuzzleHttp\Promise\PromiseInterface;
use GuzzleHttp\Promise\Utils;
use GuzzleHttp\Psr7\Stream;
use GuzzleHttp\TransferStats;
use Holdoff\Internal\Psr7\Peek;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Scheduling\Failure;
use Holdoff\Internal\Scheduling\Stage;
use Holdoff\Internal\Shapes;
use Psr\Http\Message\ResponseInterface;

/**
 * Follows one Guzzle transfer through its callbacks, and passes them on to the caller's own.
 *
 * @phpstan-import-type GuzzleOptions from Shapes
 * @internal
 */
final class GuzzleAttempt extends Attempt
{
    /** @var \WeakMap<\Closure, true>|null handlers that were seen to block, although they were not asked to */
    private static ?\WeakMap $blockingHandlers = null;

    private ?PromiseInterface $transfer = null;
    private ?ResponseInterface $response = null;
    private ?TransferStats $stats = null;
    private ?Sink $sink = null;
    private bool $blocking = false;

    /** @param GuzzleOptions $options */
    public function __construct(
        private readonly GuzzleCall $owner,
        private readonly GuzzleTransport $transport,
        private readonly \Closure $next,
        #[\SensitiveParameter] private readonly array $options,
    ) {
        parent::__construct($owner);
    }

    protected function transmit(?float $timeoutMs, bool $repeatable): void
    {
        $options = $this->options;
        $options['on_headers'] = $this->onHeaders(...);
        $options['on_stats'] = $this->onStats(...);
        if (isset($options['sink'])) {
            $this->sink = $sink = new Sink($options['sink']);
            $write = fn(string $bytes): int => (int) $this->guard($this->onWrite(...), $sink, $bytes);
            $options['sink'] = $sink->entrance($write);
        }
        // When a connection that it reused dies, libcurl sends the request again by itself.
        if (!$repeatable && empty($options['stream']) && \extension_loaded('curl')) {
            $options['curl'][\CURLOPT_FRESH_CONNECT] = true;
        }

        $this->blocking = !empty($options['stream'])
            || isset(self::$blockingHandlers[$this->next])
            || (!empty($options['synchronous']) && $this->transport->hasTransfers());
        if (!$this->blocking) {
            // Only a transfer in Guzzle's loop can be ended from outside. With others there, it would wait for them.
            unset($options['synchronous']);
            $options['progress'] = $this->onProgress(...);
        } elseif ($timeoutMs !== null) {
            $options = self::withTimeout($options, $timeoutMs / 1e3);
        }

        /** @var PromiseInterface $transfer */
        $transfer = ($this->next)($this->owner->freshRequest(), $options);
        $this->transfer = $transfer;
        if (!$this->blocking && $this->stats !== null) {
            self::$blockingHandlers ??= new \WeakMap();
            self::$blockingHandlers[$this->next] = true;
        }
        $this->transport->started($this, $transfer);
        $transfer->then($this->onFulfilled(...), $this->onRejected(...));
    }

    protected function peek(int $maxBytes, float $maxMs): string
    {
        if ($this->sink?->gathered->getSize()) {
            return Peek::atSeekable($this->sink->gathered, $maxBytes);
        }
        $response = $this->response ?? throw new \LogicException('No response has come');
        $body = $response->getBody();
        $socket = !$body->isSeekable() && $body::class === Stream::class ? $body->detach() : null;
        if ($socket !== null) {
            // A blocking read would sit out the socket's whole timeout.
            \stream_set_blocking($socket, false);
            $response = $response->withBody(new Stream($socket));
        }
        [$start, $this->response] = Peek::atResponse($response, $maxBytes, $maxMs);
        if ($socket !== null) {
            \stream_set_blocking($socket, true);
        }
        return $start;
    }

    protected function stop(): void
    {
        $transfer = $this->transfer;
        $this->transfer = $this->response = $this->stats = null;
        $transfer?->cancel();
        $this->transport->ended($this);
    }

    protected function interruption(string $message): \Throwable
    {
        return GuzzleFailure::timeout($message, $this->owner->request);
    }

    protected function handOver(object $result): object
    {
        $response = $this->response;
        $this->response = $this->stats = null;
        try {
            // With `stream`, Guzzle's own handler leaves the sink alone.
            $streamed = !empty($this->options['stream']) && !$this->sink?->gathered->getSize();
            if ($this->sink !== null && $response !== null && !$streamed) {
                $response = $this->sink->fill($response);
            }
        } catch (\Throwable $error) {
            return $error;
        }
        return $result instanceof \Throwable ? $result : $response ?? $result;
    }

    private function onHeaders(ResponseInterface|\Throwable|callable $response, mixed ...$more): void
    {
        // MockHandler passes whatever is next in its queue.
        if ($response instanceof ResponseInterface && $response->getStatusCode() >= self::FIRST_FINAL_STATUS) {
            $this->redirected = $this->stats !== null;
            $this->response = $response;
            $this->gotHeaders($response->getStatusCode(), $response->getHeaders());
        }
        if (isset($this->options['on_headers'])) {
            $this->options['on_headers']($response, ...$more);
        }
    }

    private function onProgress(mixed $total, mixed $received, mixed ...$sent): mixed
    {
        $this->transport->heartbeat($this->progressed((int) $received));
        return isset($this->options['progress'])
            ? $this->guard($this->options['progress'], $total, $received, ...$sent)
            : null;
    }

    private function onWrite(Sink $sink, string $bytes): int
    {
        if ($this->stage === Stage::Kept) {
            return $sink->write($bytes);
        }
        $written = $sink->gathered->write($bytes);
        if ($sink->isLive()) {
            $this->report();
        }
        $this->progressed((int) $sink->gathered->getSize());
        if ($this->stage !== Stage::Sent) {
            $this->call->scheduler->decide();
            $this->transport->runSoon();
        }
        // @mago-expect analysis:redundant-comparison,impossible-condition (deciding may have moved it on)
        if ($this->stage === Stage::Kept) {
            $sink->open();
        }
        return $written;
    }

    private function onStats(TransferStats $stats): void
    {
        // Beneath this middleware, each hop of a redirect has its own stats.
        $this->redirected = $this->stats !== null;
        $this->stats = $stats;
        $this->guard($this->options['on_stats'] ?? null, $stats);
    }

    /** An exception that reached Guzzle's loop would fail some other call, and leave this transfer running. */
    private function guard(?callable $callback, mixed ...$arguments): mixed
    {
        try {
            return $callback === null ? null : $callback(...$arguments);
        } catch (\Throwable $error) {
            $this->failed(Failure::Unknown, $error);
            // A transfer cannot be ended from inside its own callback.
            Utils::queue()->add($this->stop(...));
            return null;
        }
    }

    private function onFulfilled(ResponseInterface $response, ?BadResponseException $thrown = null): void
    {
        if ($this->leaveLoop()) {
            $this->response = $response;
            $this->gotHeaders($response->getStatusCode(), $response->getHeaders());
            $this->completed($thrown ?? $response);
        }
    }

    private function onRejected(mixed $reason): void
    {
        if ($reason instanceof BadResponseException) {
            $this->onFulfilled($reason->getResponse(), $reason);
        } elseif ($this->leaveLoop()) {
            $error = Create::exceptionFor($reason);
            $this->failed(GuzzleFailure::of($error, $this->stats), $error);
        }
    }

    /** @return bool false if holdoff has ended the transfer already */
    private function leaveLoop(): bool
    {
        $wasRunning = $this->transfer !== null && $this->stage !== Stage::Dropped;
        $this->transfer = null;
        $this->transport->ended($this);
        return $wasRunning;
    }

    /**
     * @param GuzzleOptions $options
     * @return GuzzleOptions
     */
    private static function withTimeout(#[\SensitiveParameter] array $options, float $seconds): array
    {
        $own = (float) ($options['timeout'] ?? 0);
        if (!empty($options['stream'])) {
            // So that the limit ends with the headers.
            $options['read_timeout'] ??= $own ?: (int) \ini_get('default_socket_timeout');
        }
        $options['timeout'] = \min($own ?: \INF, \ceil($seconds * 1e3) / 1e3);
        return $options;
    }
}
