<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;

/**
 * Puts the pinned build of libextism where the locator looks for it.
 *
 * @internal
 */
final class Installer
{
    /** Holds the checksum of the wheel that a folder was unpacked from. */
    private const RECEIPT = 'wheel.sha256';

    public function __construct(private readonly Wheel $wheel)
    {
    }

    public function isInstalled(): bool
    {
        return \is_file($this->wheel->library())
            && @\file_get_contents($this->wheel->folder() . '/' . self::RECEIPT) === $this->wheel->sha256;
    }

    /**
     * @param string|null $wheelFile a wheel that was downloaded elsewhere
     * @throws SetupException
     */
    public function install(?string $wheelFile): void
    {
        $folder = $this->wheel->folder();
        $work = "$folder." . \bin2hex(\random_bytes(4));
        // The web server's user must be able to read what the deploying user installs.
        \umask(0o022);
        if (!@\mkdir($work, recursive: true)) {
            throw new SetupException('Cannot write to ' . \dirname($folder) . '. Run this as the folder\'s owner.');
        }
        try {
            $this->unpack($wheelFile ?? $this->download($work), $work);
            // A running process has the old file mapped, so it is moved away and never written over.
            @\rename($folder, "$work/old");
            if (!@\rename("$work/new", $folder) && !$this->isInstalled()) {
                throw new SetupException("Cannot replace $folder.");
            }
        } finally {
            self::remove($work);
        }
    }

    private function download(string $into): string
    {
        $arguments = ['download', '--no-deps', '--only-binary=:all:', '--platform', $this->wheel->platform];
        $arguments[] = Wheel::REQUIREMENT;
        $command = ['python3', '-m', 'pip', ...$arguments, '--quiet', '--dest', $into];
        $pipes = [];
        $pip = @\proc_open($command, [], $pipes);
        $files = $pip !== false && \proc_close($pip) === 0 ? \preg_grep('/\.whl$/', \scandir($into) ?: []) : [];
        if (!$files) {
            throw new SetupException(
                "pip could not download libextism. Install pip (on Debian, python3-pip), or run this anywhere:\n"
                . '  pip ' . \implode(' ', $arguments) . "\n"
                . 'and then, here: vendor/bin/holdoff install FILE.whl',
            );
        }
        return "$into/" . \reset($files);
    }

    private function unpack(string $wheelFile, string $work): void
    {
        // PharData goes by the file's extension.
        $archive = "$work/wheel.zip";
        if (!\is_file($wheelFile) || !@\copy($wheelFile, $archive)) {
            throw new SetupException("Cannot read $wheelFile.");
        }
        if (\hash_file('sha256', $archive) !== $this->wheel->sha256) {
            throw new SetupException(
                "$wheelFile does not have the checksum of " . Wheel::REQUIREMENT . " for {$this->wheel->platform}. "
                . 'Nothing was installed.',
            );
        }
        (new \PharData($archive))->extractTo("$work/new");
        // PharData leaves every file writable by everyone, whatever the umask.
        foreach (self::entries("$work/new") as $entry) {
            \chmod($entry->getPathname(), 0o755);
        }
        \file_put_contents("$work/new/" . self::RECEIPT, $this->wheel->sha256);
    }

    private static function remove(string $folder): void
    {
        foreach (self::entries($folder) as $entry) {
            if ($entry->getType() === 'dir') {
                \rmdir($entry->getPathname());
            } else {
                \unlink($entry->getPathname());
            }
        }
        \rmdir($folder);
    }

    /** @return iterable<\SplFileInfo> all that is in a folder, the deepest first */
    private static function entries(string $folder): iterable
    {
        $children = new \RecursiveDirectoryIterator($folder, \FilesystemIterator::SKIP_DOTS);
        /** @var iterable<\SplFileInfo> */
        return new \RecursiveIteratorIterator($children, \RecursiveIteratorIterator::CHILD_FIRST);
    }
}
