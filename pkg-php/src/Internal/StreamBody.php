<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * A request body that is a PHP stream, which each attempt reads from where the caller left it.
 *
 * @internal
 */
final class StreamBody
{
    /** Null if the stream cannot seek. */
    private readonly ?int $start;

    /** @param resource $stream */
    public function __construct(public readonly mixed $stream)
    {
        // A wrapper written in PHP claims that it can seek whether it can or not.
        $start = \stream_get_meta_data($stream)['seekable'] ? \ftell($stream) : false;
        $this->start = $start !== false && @\fseek($stream, $start) === 0 ? $start : null;
    }

    public function isOneShot(): bool
    {
        return $this->start === null;
    }

    public function rewind(): void
    {
        if ($this->start !== null) {
            \fseek($this->stream, $this->start);
        }
    }

    /** Null if it is not known. */
    public function size(): ?int
    {
        $size = $this->start === null ? 0 : \fstat($this->stream)['size'] ?? 0;
        return $size > 0 ? \max(0, $size - (int) $this->start) : null;
    }

    public function peek(int $maxBytes): string
    {
        if ($this->start === null) {
            return '';
        }
        $bytes = (string) \stream_get_contents($this->stream, $maxBytes, $this->start);
        $this->rewind();
        return $bytes;
    }
}
