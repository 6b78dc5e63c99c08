<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;
use Holdoff\Internal\PluginTrap;
use Holdoff\Stubs\ExtismFunctions;

/**
 * The binding to libextism. A plugin or a function is its address as a plain integer, which can be kept between
 * requests.
 *
 * @internal
 */
final class Library
{
    private const CALL = 'extism_plugin_call_with_host_context';
    private const OUTPUT_DATA = 'extism_plugin_output_data';
    private const OUTPUT_LENGTH = 'extism_plugin_output_length';
    /** Every web request needs the three above, and would take long to find them by name. It seldom needs these. */
    private const THE_REST = <<<'C'
        const char *extism_version(void);
        uintptr_t extism_plugin_new(const char *, uint64_t, void *, uint64_t, bool, char **);
        void extism_plugin_new_error_free(char *);
        void extism_plugin_free(uintptr_t);
        const char *extism_plugin_error(uintptr_t);
        C;

    /** How wasmtime's report of a trap begins. The code that comes with it differs between versions of libextism. */
    private const TRAP_REPORT = 'error while executing';

    /** @var callable(int, string, string, int, null): int */
    private readonly mixed $call;
    /** @var callable(int): \FFI\CData */
    private readonly mixed $outputData;
    /** @var callable(int): int */
    private readonly mixed $outputLength;

    /** @param array<string, int> $addresses */
    public function __construct(Libc $libc, public readonly string $path, public readonly array $addresses)
    {
        /** @var callable(int, string, string, int, null): int $call */
        $call = $libc->functionAt($addresses[self::CALL], 'int32_t (*)(uintptr_t, char *, char *, uint64_t, void *)');
        /** @var callable(int): \FFI\CData $outputData */
        $outputData = $libc->functionAt($addresses[self::OUTPUT_DATA], 'void *(*)(uintptr_t)');
        /** @var callable(int): int $outputLength */
        $outputLength = $libc->functionAt($addresses[self::OUTPUT_LENGTH], 'uint64_t (*)(uintptr_t)');
        [$this->call, $this->outputData, $this->outputLength] = [$call, $outputData, $outputLength];
    }

    /** @throws SetupException */
    public static function load(Libc $libc, string $path): self
    {
        $addresses = $libc->pin($path, [self::CALL, self::OUTPUT_DATA, self::OUTPUT_LENGTH]);
        $lacking = \array_search(0, $addresses, true);
        return $lacking === false
            ? new self($libc, $path, $addresses)
            : throw new SetupException("$path is not a recent libextism: it has no $lacking");
    }

    /**
     * The file of the copy that has these addresses. Null if this program has no such copy.
     *
     * @param array<string, int> $addresses
     */
    public static function fileAt(Libc $libc, array $addresses): ?string
    {
        return $libc->fileWith(self::CALL, $addresses[self::CALL]);
    }

    public function version(): string
    {
        return $this->rest()->extism_version();
    }

    /** @throws SetupException with libextism's own words */
    public function newPlugin(string $wasm): int
    {
        $extism = $this->rest();
        $error = $extism->new('char *[1]');
        $plugin = $extism->extism_plugin_new($wasm, \strlen($wasm), null, 0, false, $error);
        if ($plugin === 0) {
            $message = \FFI::string($error[0]);
            $extism->extism_plugin_new_error_free($error[0]);
            throw new SetupException($message);
        }
        return $plugin;
    }

    public function free(int $plugin): void
    {
        $this->rest()->extism_plugin_free($plugin);
    }

    /**
     * @throws \InvalidArgumentException if the plugin refused the input
     * @throws PluginTrap if it crashed, after which it can only be freed
     */
    public function call(int $plugin, string $export, #[\SensitiveParameter] string $input): string
    {
        // In a forked child, plain extism_plugin_call would forward to the parent's copy of the library.
        if (($this->call)($plugin, $export, $input, \strlen($input), null) !== 0) {
            $message = (string) $this->rest()->extism_plugin_error($plugin);
            throw \str_starts_with($message, self::TRAP_REPORT)
                ? new PluginTrap("holdoff's engine crashed, which is a bug in holdoff: $message")
                : new \InvalidArgumentException($message);
        }
        return \FFI::string(($this->outputData)($plugin), ($this->outputLength)($plugin));
    }

    /** @return ExtismFunctions */
    private function rest(): object
    {
        /** @var ExtismFunctions */
        return \FFI::cdef(self::THE_REST, $this->path);
    }
}
