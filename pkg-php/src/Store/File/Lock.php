<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

/**
 * Node has no flock, so the lock is a log. A process appends a claim, and holds the lock if its claim is the first
 * since the last release. Appends have one order, so all who read the log agree on the holder, also when one claim
 * takes over from another whose lease ran out. A lock file would be slower, and each unlink() of it would empty the
 * application's realpath cache.
 *
 * @internal
 */
final class Lock
{
    private const NAME = 'holdoff.lock';
    private const RELEASE = '-';
    private const CLAIMS = '/\+(\d+) \w+\n/';
    private const LEASE_MS = 500;
    /** A claim this far ahead of a later one was made before the clock was set back. */
    private const CLOCK_STEP_MS = 5000;
    private const GIVE_UP_MS = 2000;
    private const FIRST_PAUSE_US = 50;
    private const LONGEST_PAUSE_US = 16_000;
    private const LONGEST_LOG = 4000;

    private ?OpenFile $log = null;
    private string $token = '';

    public function __construct(private readonly Folder $folder)
    {
    }

    public static function now(): int
    {
        return (int) (\microtime(true) * 1000);
    }

    /**
     * Runs `$work` while no other process can.
     *
     * @template T
     * @param \Closure(bool): T $work It is told if the last holder never let go.
     * @return T
     */
    public function hold(\Closure $work): mixed
    {
        $pause = self::FIRST_PAUSE_US;
        for ($waited = 0; $waited < self::GIVE_UP_MS * 1000; $waited += $pause) {
            $this->folder->checkAgain();
            $log = $this->log?->isCurrent() ? $this->log : $this->openLog();
            $size = $log->size;
            $claimedAt = self::now();
            $claim = "+$claimedAt $this->token\n";
            $log->write($claim);
            // A read that raced with the log's shortening can miss earlier claims. A second read cannot.
            $isFirst = $log->read(\max(0, $size - 1), 1 + \strlen($claim)) === self::RELEASE . $claim;
            $holders = $isFirst ? [$claim] : self::holdersIn($log->read());
            $won = $isFirst || (\current($holders) === $claim && \current(self::holdersIn($log->read())) === $claim);
            if ($won && self::isFresh($claimedAt)) {
                try {
                    return $work(\count($holders) > 1);
                } finally {
                    if (self::isFresh($claimedAt)) {
                        // One byte stays, because ext4 flushes a file that was cut to nothing.
                        $size > self::LONGEST_LOG ? $log->truncate(1) : $log->write(self::RELEASE);
                    }
                }
            }
            \usleep($pause);
            $pause = \min(2 * $pause, self::LONGEST_PAUSE_US);
        }
        throw new \RuntimeException("The lock in {$this->folder->path} stayed busy for " . self::GIVE_UP_MS . ' ms');
    }

    private function openLog(): OpenFile
    {
        $this->token = \bin2hex(\random_bytes(5));
        return $this->log = $this->folder->open(self::NAME, OpenFile::APPENDING)
            ?? $this->folder->create(self::NAME, OpenFile::APPENDING);
    }

    /** @return list<string> The claims that have held the lock since its last release, the latest first. */
    private static function holdersIn(string $text): array
    {
        $claims = [];
        \preg_match_all(self::CLAIMS, $text, $claims, \PREG_SET_ORDER, (int) \strrpos($text, self::RELEASE));
        [$holders, $heldSince] = [[], -\INF];
        foreach ($claims as [$claim, $time]) {
            $age = (int) $time - $heldSince;
            if ($age > self::LEASE_MS || $age < -self::CLOCK_STEP_MS) {
                [$holders, $heldSince] = [[$claim, ...$holders], (int) $time];
            }
        }
        return $holders;
    }

    /** A process that was paused for half its lease does nothing more with it, and lets it run out. */
    private static function isFresh(int $claimedAt): bool
    {
        return self::now() - $claimedAt < self::LEASE_MS / 2;
    }
}
