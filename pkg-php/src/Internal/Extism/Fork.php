<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;

/**
 * Lets a process fork after it has used libextism, which counts on threads that a child does not inherit. In a child,
 * the parent's copy of the library leaks on every call, hangs when it compiles, and aborts the process at exit.
 *
 * @internal
 */
final class Fork
{
    private const COPYING = <<<'C'
        int open(const char *path, int flags, ...);
        int memfd_create(const char *name, unsigned flags);
        ssize_t sendfile(int to, int from, void *offset, size_t size);
        int close(int descriptor);
        C;

    private const MFD_CLOEXEC = 1;
    private const O_RDONLY = 0;
    private const CHUNK_BYTES = 1 << 26;

    private static ?self $guard = null;

    private function __construct(private readonly Libc $libc, private readonly int $parent)
    {
    }

    /**
     * Gives a child a library of its own, with its own threads. The loader would hand back the parent's for the
     * same file, so the file is copied, into memory because the temporary folder may forbid running code.
     *
     * @param string $inherited the file of the parent's copy
     * @throws SetupException
     */
    public static function loadAfresh(Libc $libc, string $inherited): Library
    {
        if (\PHP_OS_FAMILY !== 'Linux') {
            throw new SetupException('On this system a process must fork before it first uses holdoff, not after.');
        }
        self::skipExitHandlers($libc);

        return Library::load($libc, self::copyIntoMemory($inherited));
    }

    /** Covers every later child, including those that never use holdoff. */
    public static function guardExitOfChildren(Libc $libc): void
    {
        if (self::$guard === null) {
            self::$guard = new self($libc, (int) \getmypid());
            \register_shutdown_function(self::$guard->onExit(...));
        }
    }

    /** A fatal error skips destructors, and exit() in a shutdown function skips the later ones, so both are used. */
    public function __destruct()
    {
        $this->onExit();
    }

    /** Returns the copy's path. PHP's own file functions cannot open such a path, which a grandchild copies from. */
    private static function copyIntoMemory(string $file): string
    {
        $c = Libc::bind(self::COPYING);
        $original = $c->open($file, self::O_RDONLY);
        $copy = $c->memfd_create('libextism', self::MFD_CLOEXEC);
        do {
            $copied = $c->sendfile($copy, $original, null, self::CHUNK_BYTES);
        } while ($copied > 0);
        $c->close($original);
        if ($copied < 0) {
            $c->close($copy);
            throw new SetupException("This forked process cannot copy $file. Restart its parent.");
        }
        return "/proc/self/fd/$copy";
    }

    private function onExit(): void
    {
        if (\getmypid() !== $this->parent) {
            self::skipExitHandlers($this->libc);
        }
    }

    /**
     * Once PHP has shut down in full, C's exit handlers run, the newest first. This one ends the process with its
     * own status, before libextism's handler can wait for a thread that is not there. Only glibc has on_exit.
     */
    private static function skipExitHandlers(Libc $libc): void
    {
        if ($libc->isGlibc()) {
            $c = Libc::bind('int on_exit(void (*handler)(int), void *argument); void _exit(int status);');
            $c->on_exit($c->_exit, null);
        }
    }
}
