<?php

/**
 * For opcache.preload. PHP's default, ffi.enable=preload, lets only preloaded code use FFI: this preloads the part of
 * holdoff that does, and starts nothing.
 */

declare(strict_types=1);

foreach (['Libc', 'Library', 'Fork', 'Threads'] as $class) {
    require_once __DIR__ . "/src/Internal/Extism/$class.php";
}
