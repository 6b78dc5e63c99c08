<?php

declare(strict_types=1);

namespace Holdoff\Store;

use Holdoff\Store\File\Folder;
use Holdoff\Store\File\Lock;
use Holdoff\Store\File\OpenFile;
use Holdoff\Store\File\Record;
use Holdoff\Store\File\Warnings;

/**
 * Shares what is known of limits through files, between the PHP and Node processes of one machine.
 * The format and the lock are described in docs/sharing.md.
 */
final class FileStore implements Store
{
    private const SUFFIX = '.holdoff';
    /** The most files that one swap looks at, to remove those that have expired. */
    private const SWEEP_FILES = 500;
    /** One swap in this many sweeps even if no key is new. */
    private const SWEEP_ONE_IN = 4096;

    private readonly Folder $folder;
    private readonly Lock $lock;
    /** The last key's file stays open, since the next swap is usually of the same key. */
    private ?OpenFile $file = null;

    /**
     * @param ?string $folder On a local disk. Default: the folder that `HOLDOFF_STORE` names, else one that is
     * private to the user, in the temporary folder.
     */
    public function __construct(#[\SensitiveParameter] ?string $folder = null)
    {
        $this->folder = new Folder($folder ?? DefaultStore::folder());
        $this->lock = new Lock($this->folder);
    }

    public function name(): string
    {
        return "file:{$this->folder->path}";
    }

    public function swap(string $key, ?string $expected, ?string $next, int $ttlMs): Swap
    {
        Key::check($key);
        return Warnings::muffle(function () use ($key, $expected, $next, $ttlMs): Swap {
            $this->folder->checkAgain();
            // A record that is whole needs no lock to be read. One that is not may be half written.
            if ($next === null && ($read = $this->swapFile($key . self::SUFFIX, null, null, 0))->value !== null) {
                return $read;
            }
            $sweepIfNew = $expected === null && $next !== null && !$this->folder->changedThisSecond();
            $result = $this->lock->hold(function (bool $tookOver) use ($key, $expected, $next, $ttlMs): Swap {
                $swap = $this->swapFile($key . self::SUFFIX, $expected, $next, $ttlMs);
                return $tookOver ? new Swap($swap->swapped, $swap->value, $swap->now, tookOver: true) : $swap;
            });
            if (($sweepIfNew && $result->swapped) || $result->now % self::SWEEP_ONE_IN === 0) {
                /** @var list<string> $keys */
                $keys = (new \Random\Randomizer())->shuffleArray($this->keysInFolder());
                $this->sweep(\array_slice($keys, 0, self::SWEEP_FILES));
            }
            return $result;
        });
    }

    public function keys(): array
    {
        return Warnings::muffle(fn(): array => $this->sweep($this->keysInFolder()));
    }

    private function swapFile(string $name, ?string $expected, ?string $next, int $ttlMs): Swap
    {
        $now = Lock::now();
        if ($this->file?->name !== $name || !$this->file->isCurrent()) {
            $this->file = $this->folder->open($name, OpenFile::IN_PLACE);
        }
        $value = $this->file === null ? null : Record::decode($this->file->read(0, $this->file->size), $now);
        if ($next === null || $value !== $expected) {
            return new Swap(false, $value, $now);
        }
        $this->file ??= $this->folder->create($name, OpenFile::IN_PLACE);
        $this->file->overwrite(Record::encode($next, $now + $ttlMs));
        return new Swap(true, null, $now);
    }

    /** @return list<string> */
    private function keysInFolder(): array
    {
        $names = \array_filter($this->folder->names(), static fn(string $name) => \str_ends_with($name, self::SUFFIX));
        $keys = \array_map(static fn(string $name): string => \basename($name, self::SUFFIX), $names);
        return \array_values(\array_filter($keys, Key::isValid(...)));
    }

    /**
     * Removes the files of those keys that have expired or are damaged.
     *
     * @param array<string> $keys
     * @return list<string> The other keys.
     */
    private function sweep(array $keys): array
    {
        return \array_values(\array_filter($keys, function (string $key): bool {
            $name = $key . self::SUFFIX;
            return $this->folder->canOpen($name) && $this->lock->hold(fn(): bool => $this->keepIfLive($name));
        }));
    }

    private function keepIfLive(string $name): bool
    {
        if ($this->swapFile($name, null, null, 0)->value !== null) {
            return true;
        }
        $this->file = null;
        $this->folder->remove($name);
        return false;
    }
}
