<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;
use Holdoff\Internal\PluginTrap;
use Holdoff\Stubs\ExtismFunctions;

/**
 * The binding to libextism. A plugin is its address as a plain integer, which can be kept between requests.
 *
 * @internal
 */
final class Library
{
    private const DECLARATIONS = <<<'C'
        const char *extism_version(void);
        uintptr_t extism_plugin_new(
            const char *wasm, uint64_t size, void *functions, uint64_t count, bool wasi, char **error);
        void extism_plugin_new_error_free(char *error);
        void extism_plugin_free(uintptr_t plugin);
        int32_t extism_plugin_call_with_host_context(
            uintptr_t plugin, const char *export, const char *input, uint64_t size, void *context);
        const char *extism_plugin_error(uintptr_t plugin);
        void *extism_plugin_output_data(uintptr_t plugin);
        uint64_t extism_plugin_output_length(uintptr_t plugin);
        C;

    /** How wasmtime's report of a trap begins. The code that comes with it differs between versions of libextism. */
    private const TRAP_REPORT = 'error while executing';

    /** @var ExtismFunctions */
    private readonly object $extism;

    /** @throws SetupException */
    public function __construct(public readonly string $path)
    {
        try {
            /** @var ExtismFunctions $extism */
            $extism = \FFI::cdef(self::DECLARATIONS, $path);
            $this->extism = $extism;
        } catch (\FFI\Exception $error) {
            throw new SetupException("$path is not a recent libextism: {$error->getMessage()}");
        }
    }

    public function version(): string
    {
        return $this->extism->extism_version();
    }

    /** @throws SetupException with libextism's own words */
    public function newPlugin(string $wasm): int
    {
        $error = $this->extism->new('char *[1]');
        $plugin = $this->extism->extism_plugin_new($wasm, strlen($wasm), null, 0, false, $error);
        if ($plugin === 0) {
            $message = \FFI::string($error[0]);
            $this->extism->extism_plugin_new_error_free($error[0]);
            throw new SetupException($message);
        }
        return $plugin;
    }

    public function free(int $plugin): void
    {
        $this->extism->extism_plugin_free($plugin);
    }

    /**
     * @throws \InvalidArgumentException if the plugin refused the input
     * @throws PluginTrap if it crashed, after which it can only be freed
     */
    public function call(int $plugin, string $export, #[\SensitiveParameter] string $input): string
    {
        // In a forked child, plain extism_plugin_call would forward to the parent's copy of the library.
        if ($this->extism->extism_plugin_call_with_host_context($plugin, $export, $input, strlen($input), null) !== 0) {
            $message = (string) $this->extism->extism_plugin_error($plugin);
            throw str_starts_with($message, self::TRAP_REPORT)
                ? new PluginTrap("holdoff's engine crashed, which is a bug in holdoff: $message")
                : new \InvalidArgumentException($message);
        }
        $output = $this->extism->extism_plugin_output_data($plugin);
        return \FFI::string($output, $this->extism->extism_plugin_output_length($plugin));
    }
}
