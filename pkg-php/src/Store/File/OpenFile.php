<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

use Holdoff\Internal\Process;

/** @internal A plain file, which was reached through no link. It closes when the object goes. */
final class OpenFile
{
    public const IN_PLACE = 'r+be';
    public const APPENDING = 'a+be';
    /** Twice the longest record. A damaged file must not use up the memory. */
    private const LONGEST = 8 << 20;

    /** As it was at the opening, or when {@see isCurrent()} last looked. */
    public int $size;

    /** @var resource */
    private $handle;
    private readonly int $inode;
    private readonly int $process;

    public function __construct(
        public readonly string $name,
        private readonly string $path,
        Status $status,
        string $mode,
    ) {
        if (!$status->isPlainFile()) {
            throw new \RuntimeException("$path is not a plain file");
        }
        $this->handle = \fopen($path, $mode) ?: throw Warnings::failure("Cannot open $path");
        // PHP cannot refuse to follow a link, so check that this is still the file that was looked at.
        $opened = \fstat($this->handle);
        if ($opened === false || $opened['ino'] !== $status->stat['ino'] || $opened['dev'] !== $status->stat['dev']) {
            \clearstatcache(true, $path);
            throw new \RuntimeException("$path was replaced");
        }
        \stream_set_read_buffer($this->handle, 0);
        $this->size = $opened['size'];
        $this->inode = $opened['ino'];
        $this->process = Process::id();
    }

    /** False once the path leads elsewhere, and after a fork, which shares the file's position with the parent. */
    public function isCurrent(): bool
    {
        // PHP's stat cache lets one system call answer both.
        \clearstatcache();
        $this->size = (int) \filesize($this->path);
        return \fileinode($this->path) === $this->inode && $this->process === Process::id();
    }

    /** @param ?int $length Given, it saves a system call. */
    public function read(int $offset = 0, ?int $length = null): string
    {
        $length ??= \fstat($this->handle)['size'] ?? 0;
        \fseek($this->handle, $offset);
        return (string) \fread($this->handle, \max(1, \min($length, self::LONGEST)));
    }

    public function write(string $text): void
    {
        if (\fwrite($this->handle, $text) !== \strlen($text)) {
            throw Warnings::failure("Cannot write to $this->path");
        }
    }

    public function overwrite(string $text): void
    {
        \rewind($this->handle);
        $this->write($text);
    }

    /** @param int<0, max> $length */
    public function truncate(int $length): void
    {
        \ftruncate($this->handle, $length);
    }
}
