<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\HasOutcome;
use Symfony\Component\HttpClient\Chunk\ErrorChunk;
use Symfony\Component\HttpClient\Exception\ClientException;
use Symfony\Component\HttpClient\Exception\JsonException;
use Symfony\Component\HttpClient\Exception\RedirectionException;
use Symfony\Component\HttpClient\Exception\ServerException;
use Symfony\Component\HttpClient\Exception\TransportException;
use Symfony\Component\HttpClient\Response\StreamableInterface;
use Symfony\Component\HttpClient\Response\StreamWrapper;
use Symfony\Contracts\HttpClient\HttpClientInterface;
use Symfony\Contracts\HttpClient\ResponseInterface;

/**
 * What the caller holds from the start of a call. It shows only the attempt that is kept.
 *
 * @internal
 */
final class Response implements ResponseInterface, StreamableInterface, HasOutcome
{
    public readonly Reader $reader;
    private bool $checked = false;

    public function __construct(private readonly HttpClientInterface $client, public readonly SymfonyCall $call)
    {
        $this->reader = new Reader($call);
    }

    /** As in Symfony, a response that nobody looked at is still waited for, and throws if it failed. */
    public function __destruct()
    {
        $this->reader->buffer = true;
        $this->throwIfUnchecked();
        // Not after an exception, which holds this response so that its body can be read.
        $this->reader->cancel();
        $this->call->result = null;
    }

    public function getStatusCode(): int
    {
        return $this->kept()->getStatusCode();
    }

    public function getHeaders(bool $throw = true): array
    {
        $status = $this->getStatusCode();
        if ($throw && $status >= 300) {
            throw match (\intdiv($status, 100)) {
                3 => new RedirectionException($this),
                4 => new ClientException($this),
                default => new ServerException($this),
            };
        }
        return $this->kept()->getHeaders(false);
    }

    public function getContent(bool $throw = true): string
    {
        $this->getHeaders($throw);
        $reader = $this->reader;
        $unbuffered = '';
        foreach (Chunks::of([$this], null) as $chunk) {
            if ($chunk instanceof ErrorChunk && $reader->error !== null) {
                $chunk->didThrow(true);
                throw $reader->error;
            }
            $unbuffered .= $reader->content === null ? $chunk->getContent() : '';
        }
        if ($reader->content !== null) {
            return (string) \stream_get_contents($reader->content, null, 0);
        }
        return $unbuffered !== '' || $reader->offset === 0
            ? $unbuffered
            : throw new TransportException('The content was read before, and the option "buffer" is off');
    }

    public function toArray(bool $throw = true): array
    {
        try {
            $content = $this->getContent($throw);
            /** @var array<array-key, mixed>|scalar|null $value */
            $value = \json_decode($content, true, flags: \JSON_BIGINT_AS_STRING | \JSON_THROW_ON_ERROR);
        } catch (\JsonException $error) {
            throw new JsonException('The body is not JSON: ' . $error->getMessage(), (int) $error->getCode());
        }
        return \is_array($value) ? $value : throw new JsonException('The body is not a JSON object or list');
    }

    public function toStream(bool $throw = true)
    {
        if ($throw) {
            $this->getHeaders();
        }
        $stream = StreamWrapper::createResource($this, $this->client);
        // With the buffer, the stream can seek.
        $handle = null;
        /** @var StreamWrapper $wrapper */
        $wrapper = \stream_get_meta_data($stream)['wrapper_data'];
        $wrapper->bindHandles($handle, $this->reader->content);
        return $stream;
    }

    public function cancel(): void
    {
        $this->reader->cancel();
    }

    public function getInfo(?string $type = null): mixed
    {
        $request = $this->call->request;
        $own = ['error' => $this->reader->error?->getMessage(), 'canceled' => $this->reader->cancelled];
        $info = $own + ($this->call->kept()?->info() ?? []) + [
            'http_code' => 0,
            'http_method' => $request->method,
            'max_duration' => $request->options['max_duration'],
            'redirect_count' => 0,
            'redirect_url' => null,
            'response_headers' => [],
            'start_time' => 0.0,
            'url' => $request->url,
            'user_data' => $request->options['user_data'],
            // Decorators pass this on, so the outcome can be found through them.
            ...$type === HasOutcome::class ? [$type => $this] : [],
        ];
        return $type === null ? $info : $info[$type] ?? null;
    }

    public function outcome(): ?array
    {
        $this->call->wait();
        $this->checked = true;
        return $this->call->outcome;
    }

    public function throwIfUnchecked(): void
    {
        if (!$this->checked && $this->reader->error === null) {
            $this->getHeaders();
        }
    }

    /** Waits for the headers. */
    private function kept(): ResponseInterface
    {
        $this->checked = true;
        $reader = $this->reader;
        while (!$reader->hasHeaders) {
            $this->call->wait();
            $chunk = $reader->next();
            if ($chunk instanceof ErrorChunk) {
                $chunk->didThrow(true);
                throw $reader->error ?? new TransportException();
            }
        }
        return $this->call->kept()->response ?? throw new TransportException('The response is gone');
    }
}
