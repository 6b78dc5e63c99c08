<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;
use Holdoff\Internal\PluginTrap;
use Holdoff\Internal\Process;

/**
 * The library and the plugins of this process.
 *
 * PHP forgets its objects after each request, but what libextism allocated stays. So a note of it is left in the
 * process's environment, and the next request takes the plugins up from there. Applications that share a PHP-FPM pool
 * share the note and the library, and each has the plugin of its own wasm file.
 *
 * @phpstan-type Plugins array<string, array{address: int, fingerprint: string}>
 * @phpstan-type Note array{pid: int, library: string, addresses: array<string, int>, plugins: Plugins}
 * @internal
 */
final class Runtime
{
    /** Other releases of holdoff may read the note, so a change to its form needs a new name. */
    private const NOTE = 'HOLDOFF_RUNTIME_V2';

    /** Each deploy to a new folder leaves a plugin behind, until it is the oldest of this many. */
    public const MAX_PLUGINS = 16;

    private static ?self $current = null;

    private readonly int $pid;
    public readonly Library $library;

    /** @var Plugins by wasm file, oldest first */
    private array $plugins = [];

    private function __construct(private readonly Libc $libc)
    {
        $this->pid = Process::id();
        $note = $this->readNote();
        // The environment also passes to programs that this one starts, where the addresses mean nothing.
        $file = $note === null ? null : Library::fileAt($libc, $note['addresses']);
        if ($note === null || $file === null) {
            $this->library = Locator::load($libc);
        } elseif ($note['pid'] === $this->pid) {
            $this->library = new Library($libc, $note['library'], $note['addresses']);
            $this->plugins = $note['plugins'];
        } else {
            $this->library = Fork::loadAfresh($libc, $file);
        }
        if (\function_exists('pcntl_fork')) {
            Fork::guardExitOfChildren($libc);
        }
    }

    /** @throws SetupException */
    public static function current(): self
    {
        if (self::$current === null || self::$current->pid !== Process::id()) {
            self::$current = new self(new Libc());
        }
        return self::$current;
    }

    /**
     * Makes sure of a plugin that matches the file as it is now.
     *
     * @throws SetupException
     */
    public function prepare(string $wasmFile): void
    {
        if (($this->plugins[$wasmFile]['fingerprint'] ?? null) !== self::fingerprint($wasmFile)) {
            $this->create($wasmFile);
        }
    }

    /** @throws \InvalidArgumentException|PluginTrap|SetupException */
    public function call(string $wasmFile, string $export, #[\SensitiveParameter] string $input): string
    {
        $plugin = $this->plugins[$wasmFile]['address'] ?? $this->create($wasmFile);
        try {
            return $this->library->call($plugin, $export, $input);
        } catch (PluginTrap $trap) {
            // A trap leaves the plugin's memory half changed, and extism_plugin_reset does not restore it.
            $this->discard($wasmFile);
            throw $trap;
        }
    }

    private function create(string $wasmFile): int
    {
        $this->discard($wasmFile);
        if (\count($this->plugins) >= self::MAX_PLUGINS) {
            $this->discard(\array_key_first($this->plugins));
        }

        $fingerprint = self::fingerprint($wasmFile);
        $address = (new Compiler($this->libc, $this->library))->compile($wasmFile);
        $this->plugins[$wasmFile] = ['address' => $address, 'fingerprint' => $fingerprint];
        $this->writeNote();
        return $address;
    }

    private function discard(string $wasmFile): void
    {
        $address = $this->plugins[$wasmFile]['address'] ?? null;
        unset($this->plugins[$wasmFile]);
        // The note comes first: a request that timed out in between must not leave the address of a freed plugin.
        $this->writeNote();
        if ($address !== null) {
            $this->library->free($address);
        }
    }

    private static function fingerprint(string $wasmFile): string
    {
        $file = @\stat($wasmFile);
        return $file === false ? '' : "{$file['ino']} {$file['size']} {$file['mtime']} {$file['ctime']}";
    }

    /** @return Note|null */
    private function readNote(): ?array
    {
        $text = $this->libc->environment($this->noteName());
        /** @var Note|null */
        return $text === null ? null : \unserialize(\rawurldecode($text), ['allowed_classes' => false]);
    }

    private function writeNote(): void
    {
        $this->libc->setEnvironment($this->noteName(), \rawurlencode(\serialize([
            'pid' => $this->pid,
            'library' => $this->library->path,
            'addresses' => $this->library->addresses,
            'plugins' => $this->plugins,
        ])));
    }

    /** A threaded server runs several requests at once, and they cannot share a plugin. */
    private function noteName(): string
    {
        return self::NOTE . '_' . \dechex($this->libc->threadId());
    }
}
