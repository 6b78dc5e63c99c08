<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

/** @internal The store's folder. It is made if it is missing, and checked, before files in it are opened. */
final class Folder
{
    public readonly string $path;
    /** @var array{string, Status}|null what the last check found */
    private ?array $entered = null;

    public function __construct(#[\SensitiveParameter] ?string $path)
    {
        // The value is not quoted: a Redis URL, given here by mistake, may hold a password.
        if ($path !== null && \preg_match('~^\s*$|\x00|://~', $path) === 1) {
            throw new \InvalidArgumentException(
                "The file store's folder (or HOLDOFF_STORE) must be a path. For Redis, use a RedisStore",
            );
        }
        $path ??= self::privatePath(self::user());
        $this->path = ($path[0] === '/' ? '' : (string) \getcwd() . '/') . (\rtrim($path, '/') ?: '/');
    }

    /** Has the next {@see open()} check the folder. Files that are opened straight after that one share its check. */
    public function checkAgain(): void
    {
        $this->entered = null;
    }

    /** Whether a file was made or removed in the present whole second. */
    public function changedThisSecond(): bool
    {
        return $this->enter()[1]->stat['mtime'] === \time();
    }

    /** @return list<string> */
    public function names(): array
    {
        return \scandir($this->enter()[0], \SCANDIR_SORT_NONE) ?: throw Warnings::failure("Cannot list $this->path");
    }

    public function canOpen(string $name): bool
    {
        $path = $this->enter()[0] . "/$name";
        return Status::of($path)?->isPlainFile() && \is_readable($path) && \is_writable($path);
    }

    /** Null if there is no such file. */
    public function open(string $name, string $mode): ?OpenFile
    {
        $this->entered ??= $this->enter();
        $path = $this->entered[0] . "/$name";
        $status = Status::of($path);
        return $status === null ? null : new OpenFile($name, $path, $status, $mode);
    }

    /** Makes a file for all who may write to the folder, or opens the one that another process just made. */
    public function create(string $name, string $mode): OpenFile
    {
        [$folder, $status] = $this->entered = $this->enter();
        $path = "$folder/$name";
        self::makeShared($path, $status, 0o6, static fn(): bool => \fopen($path, 'xe') !== false);
        $failure = Warnings::failure("Cannot create $path");
        return $this->open($name, $mode) ?? throw $failure;
    }

    public function remove(string $name): void
    {
        \unlink($this->enter()[0] . "/$name");
    }

    /** @return array{string, Status} The folder in which the files lie. */
    private function enter(): array
    {
        $user = self::user();
        $mustBePrivate = $this->path === self::privatePath($user);
        $status = self::ensure($this->path, !$mustBePrivate, null);
        if ($mustBePrivate) {
            if ($status->stat['uid'] !== $user || ($status->stat['mode'] & 0o022) !== 0) {
                throw new \RuntimeException("$this->path is not private to this user");
            }
        } elseif ($status->isSticky()) {
            // In a sticky folder, such as /tmp, users can neither append to nor remove each other's files.
            return ["$this->path/holdoff", self::ensure("$this->path/holdoff", false, $status)];
        }
        return [$this->path, $status];
    }

    /** @param ?Status $parent Given, a new folder is for all who may write to its parent. Else it is private. */
    private static function ensure(string $path, bool $followLink, ?Status $parent): Status
    {
        $status = Status::of($path, $followLink);
        if ($status === null) {
            $parent === null
                ? \mkdir($path, 0o700, recursive: true)
                : self::makeShared($path, $parent, 0o7, static fn(): bool => \mkdir($path));
            $failure = Warnings::failure("Cannot create $path");
            $status = Status::of($path, $followLink) ?? throw $failure;
        }
        return $status->isFolder() ? $status : throw new \RuntimeException("$path is not a folder");
    }

    /** @param \Closure(): bool $make */
    private static function makeShared(string $path, Status $folder, int $rights, \Closure $make): void
    {
        // A chmod() afterwards would follow a link that was put in the file's place.
        $mask = \umask(0o777 & ~$folder->modeForWriters($rights));
        $made = $make();
        \umask($mask);
        // Only root may give a file away, and only a member may choose its group. Others need not.
        if ($made && \function_exists('lchown')) {
            \lchgrp($path, $folder->stat['gid']);
            \lchown($path, $folder->stat['uid']);
        }
    }

    private static function privatePath(int $user): string
    {
        return \rtrim(\sys_get_temp_dir(), '/') . "/holdoff-$user";
    }

    private static function user(): int
    {
        if (\function_exists('posix_geteuid')) {
            return \posix_geteuid();
        }
        /** @var ?int $owner */
        static $owner = null;
        if ($owner === null) {
            $probe = \tmpfile();
            $owner = $probe === false ? 0 : \fstat($probe)['uid'] ?? 0;
        }
        return $owner;
    }
}
