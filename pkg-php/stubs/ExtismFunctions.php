<?php

declare(strict_types=1);

namespace Holdoff\Stubs;

/**
 * For the type checker only: libextism as FFI presents it.
 *
 * @method \ArrayAccess<int, \FFI\CData> new(string $type)
 * @method string extism_version()
 * @method int extism_plugin_new(string $wasm, int $size, null $functions, int $count, bool $wasi, object $error)
 * @method void extism_plugin_new_error_free(\FFI\CData $error)
 * @method void extism_plugin_free(int $plugin)
 * @method string|null extism_plugin_error(int $plugin)
 */
interface ExtismFunctions
{
    /** @param list<mixed> $arguments */
    public function __call(string $name, array $arguments): mixed;
}
