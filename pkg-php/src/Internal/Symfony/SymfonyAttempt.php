<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Scheduling\Failure;
use Holdoff\Internal\Scheduling\Stage;
use Symfony\Component\HttpClient\Exception\TimeoutException;
use Symfony\Contracts\HttpClient\ChunkInterface;
use Symfony\Contracts\HttpClient\Exception\TransportExceptionInterface;
use Symfony\Contracts\HttpClient\ResponseInterface;

/**
 * One response of the wrapped client. Its chunks wait here, for the caller if the attempt is kept.
 *
 * @internal
 */
final class SymfonyAttempt extends Attempt
{
    public ResponseInterface $response;
    public readonly string $host;
    /** @var \SplQueue<ChunkInterface|\Throwable> */
    private readonly \SplQueue $chunks;
    private bool $started = false;
    private bool $answered = false;
    private bool $repeatable = false;
    private int $received = 0;

    public function __construct(
        SymfonyCall $call,
        private readonly SymfonyTransport $transport,
        #[\SensitiveParameter] private readonly Request $request,
    ) {
        parent::__construct($call);
        $this->chunks = new \SplQueue();
        $this->host = (string) \parse_url($request->url, \PHP_URL_HOST);
    }

    public function keep(): void
    {
        parent::keep();
        // The caller does not wait for the body.
        if ($this->answered) {
            $this->call->attemptEnded($this);
        }
    }

    /** @return array{debug?: string, ...<string, mixed>} */
    public function info(): array
    {
        /** @var array{debug?: string, ...<string, mixed>} */
        return $this->response->getInfo();
    }

    public function nextChunk(): ChunkInterface|\Throwable|null
    {
        return $this->chunks->isEmpty() ? null : $this->chunks->dequeue();
    }

    /** @return bool whether more may follow at once */
    public function take(ChunkInterface $chunk): bool
    {
        try {
            if ($chunk->isTimeout()) {
                return false;
            }
        } catch (TransportExceptionInterface $error) {
            $this->fail($error);
            return false;
        }
        $this->chunks->enqueue($chunk);
        if ($chunk->isFirst()) {
            $this->answered = true;
            $this->redirected = (int) $this->response->getInfo('redirect_count') > 0;
            $this->gotHeaders($this->response->getStatusCode(), $this->response->getHeaders(false));
            $this->report();
        } elseif ($chunk->isLast()) {
            $this->transport->remove($this);
            $this->completed($this->response);
            return false;
        } elseif ($this->answered) {
            $this->progressed($this->received += \strlen($chunk->getContent()));
        }
        return true;
    }

    public function fail(\Throwable $error): void
    {
        $this->transport->remove($this);
        $this->chunks->enqueue($error);
        $this->redirected = (int) $this->response->getInfo('redirect_count') > 0;
        $this->failed($this->failureOf($error), $error);
    }

    /** Gives the request to Symfony, which may keep it back until a connection is free. */
    public function open(): void
    {
        // Symfony's response holds the callback, and must not hold this object.
        $attempt = \WeakReference::create($this);
        $onProgress = static fn() => $attempt->get()?->onProgress();
        try {
            $this->response = $this->request->send($this->timeoutMs, $this->repeatable, $onProgress);
        } catch (\Throwable $error) {
            $this->transport->remove($this);
            $this->failed(Failure::Unknown, $error);
        }
    }

    /** Symfony's own `timeout`, which ends an attempt only while it has no headers. */
    public function wasIdle(): void
    {
        $this->catchUp();
        if ($this->stage === Stage::Sent) {
            $this->interrupt(Failure::Timeout, 'Idle timeout reached');
        }
    }

    public function timeIsUp(): void
    {
        // If the headers are there now, the engine has heard of them, and there is nothing left to end.
        $this->catchUp();
        parent::timeIsUp();
    }

    protected function transmit(?float $timeoutMs, bool $repeatable): void
    {
        $this->repeatable = $repeatable;
        $this->transport->add($this);
        $this->call->scheduler->drive($this->transport);
    }

    protected function peek(int $maxBytes, float $maxMs): string
    {
        $start = '';
        /** @var ChunkInterface|\Throwable $chunk */
        foreach ($this->chunks as $chunk) {
            $start .= $chunk instanceof ChunkInterface && \strlen($start) < $maxBytes ? $chunk->getContent() : '';
        }
        return \substr($start, 0, $maxBytes);
    }

    protected function stop(): void
    {
        if ($this->transport->remove($this)) {
            $this->response->cancel();
        }
    }

    protected function interruption(string $message): \Throwable
    {
        $this->chunks->enqueue($error = new TimeoutException($message));
        return $error;
    }

    protected function handOver(object $result): object
    {
        return $this->answered ? $this : $result;
    }

    /** The first report shows that the transfer has a connection, so its time limits run from then. */
    private function onProgress(): void
    {
        if (!$this->started && $this->stage === Stage::Sent) {
            $this->started = true;
            $this->transport->started($this, $this->request->options['timeout'] * 1e3);
            $this->progressed(0);
        }
    }

    private function catchUp(): void
    {
        if ($this->stage === Stage::Sent) {
            $this->transport->lookAt($this);
        }
    }

    /** Symfony's errors have no number, so this goes by how far the transfer came. */
    private function failureOf(\Throwable $error): Failure
    {
        $info = $this->info();
        $fromCallback = !($error->getPrevious() ?? $error) instanceof TransportExceptionInterface;
        if ($fromCallback || !empty($info['ssl_verify_result']) && !empty($info['connect_time'])) {
            return Failure::Unknown;
        }
        // Only curl counts the bytes of a request. The others log it when they send it.
        $nothingSent = isset($info['request_size'])
            ? $info['request_size'] === 0
            : ($info['connect_time'] ?? null) === 0.0 && !\str_contains($info['debug'] ?? '> ', '> ');
        return $nothingSent && !$this->redirected ? Failure::Connect : Failure::Reset;
    }
}
