<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

/** @internal What lies at a path now, whatever PHP's stat cache remembers. */
final class Status
{
    private const KIND = 0o170000;
    private const FILE = 0o100000;
    private const FOLDER = 0o040000;
    private const STICKY = 0o1000;

    /** @param array{dev: int, ino: int, mode: int, nlink: int, uid: int, gid: int, mtime: int, ...} $stat */
    public function __construct(public readonly array $stat)
    {
    }

    public static function of(string $path, bool $followLink = false): ?self
    {
        \clearstatcache();
        $stat = $followLink ? \stat($path) : \lstat($path);
        return $stat === false ? null : new self($stat);
    }

    public function isPlainFile(): bool
    {
        return ($this->stat['mode'] & self::KIND) === self::FILE && $this->stat['nlink'] === 1;
    }

    public function isFolder(): bool
    {
        return ($this->stat['mode'] & self::KIND) === self::FOLDER;
    }

    public function isSticky(): bool
    {
        return ($this->stat['mode'] & self::STICKY) !== 0;
    }

    /** The mode that gives `$rights` to the owner, and to the group and to others if they may write here. */
    public function modeForWriters(int $rights): int
    {
        return $rights * (0o100 | (($this->stat['mode'] & 0o022) >> 1));
    }
}
