<?php

declare(strict_types=1);

namespace Holdoff\Internal\Psr7;

use Psr\Http\Message\StreamInterface;

/**
 * A stream that cannot seek, with the bytes that were taken from it put back. Parameters have no types, so that it
 * fits both versions of PSR-7.
 *
 * @internal
 */
final class PrefixedStream implements StreamInterface
{
    public function __construct(private string $prefix, private readonly StreamInterface $rest)
    {
    }

    public function __toString(): string
    {
        return $this->getContents();
    }

    /** @param int $length */
    public function read($length): string
    {
        if ($this->prefix === '') {
            return $this->rest->read($length);
        }
        $piece = \substr($this->prefix, 0, $length);
        $this->prefix = \substr($this->prefix, $length);
        return $piece;
    }

    public function getContents(): string
    {
        $prefix = $this->prefix;
        $this->prefix = '';
        return $prefix . $this->rest->getContents();
    }

    public function eof(): bool
    {
        return $this->prefix === '' && $this->rest->eof();
    }

    public function tell(): int
    {
        return $this->rest->tell() - \strlen($this->prefix);
    }

    public function getSize(): ?int
    {
        return $this->rest->getSize();
    }

    /** @param string|null $key */
    public function getMetadata($key = null): mixed
    {
        return $key === null ? $this->rest->getMetadata() : $this->rest->getMetadata($key);
    }

    public function close(): void
    {
        $this->prefix = '';
        $this->rest->close();
    }

    /** @return resource|null a copy, since the original resource lacks the prefix */
    public function detach()
    {
        $copy = \fopen('php://temp', 'w+');
        while (!$this->eof()) {
            \fwrite($copy, $this->read(1 << 16));
        }
        $this->close();
        \rewind($copy);
        return $copy;
    }

    public function isReadable(): bool
    {
        return $this->rest->isReadable();
    }

    public function isSeekable(): bool
    {
        return false;
    }

    public function isWritable(): bool
    {
        return false;
    }

    /**
     * @param int $offset
     * @param int $whence
     */
    public function seek($offset, $whence = \SEEK_SET): void
    {
        throw new \RuntimeException('This stream cannot seek');
    }

    public function rewind(): void
    {
        $this->seek(0);
    }

    /** @param string $string */
    public function write($string): int
    {
        throw new \RuntimeException('This stream cannot be written to');
    }
}
