<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Symfony\Component\HttpClient\Chunk\ErrorChunk;
use Symfony\Component\HttpClient\Exception\TransportException;
use Symfony\Contracts\HttpClient\ChunkInterface;
use Symfony\Contracts\HttpClient\Exception\TransportExceptionInterface;

/**
 * Takes the chunks of the attempt that was kept, and buffers them as the `buffer` option says.
 *
 * @internal
 */
final class Reader
{
    /** Once it is set, nothing more is read. */
    public ?\Throwable $error = null;
    public bool $cancelled = false;
    public bool $hasHeaders = false;
    /** @var bool|resource|\Closure */
    public mixed $buffer;
    /** @var resource|null */
    public mixed $content = null;
    public int $offset = 0;

    private ?ChunkInterface $last = null;

    public function __construct(private readonly SymfonyCall $call)
    {
        $this->buffer = $call->request->options['buffer'];
    }

    /** Null if none is ready. The last one, or the error, is given as often as it is asked for. */
    public function next(): ?ChunkInterface
    {
        $failure = $this->call->result instanceof \Throwable ? $this->call->result : null;
        $next = $this->error ?? $failure ?? $this->last ?? $this->call->kept()?->nextChunk();
        if ($next instanceof \Throwable) {
            $this->fail($next);
            if ($next instanceof \Error) {
                // A fault in the caller's own code is thrown once as it is. After that the response is just broken.
                $this->error = new TransportException($next->getMessage(), 0, $next);
            }
            return $next instanceof TransportExceptionInterface ? new ErrorChunk($this->offset, $next) : throw $next;
        }
        try {
            if ($next !== null) {
                $this->store($next);
            }
        } catch (\Exception $error) {
            $this->fail(new TransportException($error->getMessage(), 0, $error));
        }
        return $next;
    }

    public function timeout(): ChunkInterface
    {
        return new ErrorChunk($this->offset, 'Idle timeout reached');
    }

    public function cancel(): void
    {
        $this->cancelled = true;
        $this->call->cancel();
        $this->error ??= new TransportException('Response has been canceled.');
        $this->call->kept()?->drop();
    }

    private function fail(\Throwable $error): void
    {
        if ($this->error === null) {
            $this->error = $error;
            $this->call->kept()?->drop();
            $this->call->attemptEnded($error);
        }
    }

    private function store(ChunkInterface $chunk): void
    {
        if ($chunk->isFirst()) {
            $this->hasHeaders = true;
            $headers = $this->call->kept()?->response->getHeaders(false);
            /** @var bool|resource $buffer */
            $buffer = $this->buffer instanceof \Closure ? ($this->buffer)($headers) : $this->buffer;
            $this->content = $buffer === true ? \fopen('php://temp', 'w+') : ($buffer ?: null);
        } elseif ($chunk->isLast()) {
            $this->last = $chunk;
        } elseif (($bytes = $chunk->getContent()) !== '') {
            $this->offset += \strlen($bytes);
            if ($this->content !== null && \fwrite($this->content, $bytes) !== \strlen($bytes)) {
                throw new \RuntimeException('The buffer did not take the whole body');
            }
        }
    }
}
