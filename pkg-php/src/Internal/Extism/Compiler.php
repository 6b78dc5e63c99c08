<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;

/**
 * Turns a wasm file into a plugin, by way of the cache of native code where there can be one.
 *
 * @internal
 */
final class Compiler
{
    /** Tells libextism where the cache's configuration is. Empty, it turns the cache off. */
    private const CACHE = 'EXTISM_CACHE_CONFIG';
    /** libextism reads this once. Without it, RUST_BACKTRACE has it record a backtrace in every call. */
    private const BACKTRACES = 'RUST_LIB_BACKTRACE';

    public function __construct(private readonly Libc $libc, private readonly Library $library)
    {
    }

    /** @throws SetupException */
    public function compile(string $wasmFile): int
    {
        $wasm = @\file_get_contents($wasmFile);
        if ($wasm === false) {
            throw new SetupException("holdoff cannot read its engine, $wasmFile. Install the package again.");
        }

        // libextism's own default is under $HOME, and it gives up where that cannot be written, as for www-data.
        $cache = $this->libc->environment(self::CACHE) ?? CodeCache::configuration($this->libc->userId());
        try {
            return $this->newPlugin($wasm, $cache);
        } catch (SetupException $failure) {
            throw new SetupException(
                "libextism {$this->library->version()} cannot start holdoff's engine: {$failure->getMessage()}. "
                . 'It needs unlimited virtual memory (ulimit -v), and leave to run the code that it compiles.',
            );
        } finally {
            $this->libc->releaseFreeMemory();
        }
    }

    private function newPlugin(string $wasm, string $cache): int
    {
        $create = fn (): int => Threads::startedBy(fn (): int => $this->library->newPlugin($wasm));
        try {
            return $this->libc->withEnvironment([self::CACHE => $cache, self::BACKTRACES => '0'], $create);
        } catch (SetupException $failure) {
            // The cache only saves time, so a broken one must not stop the application.
            return $cache === '' ? throw $failure : $this->newPlugin($wasm, '');
        }
    }
}
