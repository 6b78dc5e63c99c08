<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Psr7\FnStream;
use GuzzleHttp\Psr7\LazyOpenStream;
use GuzzleHttp\Psr7\Utils;
use Psr\Http\Message\ResponseInterface;
use Psr\Http\Message\StreamInterface;

/**
 * Stands before the caller's `sink` for one attempt, so that a discarded answer never reaches it. The body gathers
 * here until the attempt is kept, and then flows straight through.
 *
 * @internal
 */
final class Sink
{
    public readonly StreamInterface $gathered;
    private ?StreamInterface $opened = null;

    /** @param string|resource|StreamInterface $target */
    public function __construct(private readonly mixed $target)
    {
        if (\is_string($target) && !\is_dir(\dirname($target))) {
            // As in Guzzle, this fails before anything is sent.
            throw new \RuntimeException(\sprintf('The folder of the sink %s does not exist', $target));
        }
        $this->gathered = Utils::streamFor('');
    }

    /** Whether somebody may be reading it as it fills, as with a pipe or a callback. */
    public function isLive(): bool
    {
        return match (true) {
            \is_resource($this->target) => !\stream_get_meta_data($this->target)['seekable'],
            $this->target instanceof StreamInterface => !$this->target->isSeekable(),
            default => false,
        };
    }

    /** @param \Closure(string): int $write */
    public function entrance(\Closure $write): StreamInterface
    {
        // The gathered bytes are still needed when Guzzle lets go of this stream.
        return FnStream::decorate($this->gathered, ['write' => $write, 'close' => static fn() => null]);
    }

    /** The response as Guzzle would give it, with the caller's sink as its body. */
    public function fill(ResponseInterface $response): ResponseInterface
    {
        // A mock can answer without writing to the sink.
        $sink = $this->open($this->gathered->getSize() ? null : $response->getBody());
        if ($sink->isSeekable()) {
            $sink->rewind();
        }
        return $response->withBody($sink);
    }

    /** Opens the caller's sink, and passes on what has come so far. */
    public function open(?StreamInterface $soFar = null): StreamInterface
    {
        if ($this->opened === null) {
            $soFar ??= $this->gathered;
            $this->opened = \is_string($this->target)
                ? new LazyOpenStream($this->target, 'w+')
                : Utils::streamFor($this->target);
            if ($soFar->isSeekable()) {
                $soFar->rewind();
            }
            // The first write, even of nothing, empties a file.
            do {
                $this->write($soFar->read(1 << 16));
            } while (!$soFar->eof());
        }
        return $this->opened;
    }

    public function write(string $bytes): int
    {
        $written = $this->open()->write($bytes);
        return $written === \strlen($bytes) ? $written : throw new \RuntimeException('The sink did not take the body');
    }
}
