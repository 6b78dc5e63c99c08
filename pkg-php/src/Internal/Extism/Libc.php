<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;
use Holdoff\Stubs\CFunctions;

/**
 * The C library, for what PHP would undo at the end of a request or offers only in optional extensions.
 *
 * @internal
 */
final class Libc
{
    /** Every web request pays for each of these, so what only a process's first use needs is bound where it is used. */
    private const DECLARATIONS = <<<'C'
        uintptr_t dlopen(const char *path, int flags);
        const char *dlerror(void);
        const char *getenv(const char *name);
        uintptr_t pthread_self(void);
        C;

    private const IS_MAC = PHP_OS_FAMILY === 'Darwin';
    private const RTLD_NOW = 2;
    /** @var int */
    private const RTLD_NOLOAD = self::IS_MAC ? 16 : 4;
    /** @var int */
    private const RTLD_DEFAULT = self::IS_MAC ? -2 : 0;

    /** @var CFunctions */
    private readonly object $c;

    /** @throws SetupException */
    public function __construct()
    {
        if (!in_array(PHP_OS_FAMILY, ['Linux', 'Darwin'], true)) {
            throw new SetupException('holdoff runs on Linux and macOS. On Windows, use WSL or a container.');
        }
        if (!extension_loaded('ffi')) {
            throw new SetupException(
                'holdoff needs PHP\'s FFI extension. Add "extension=ffi" to php.ini, '
                . 'or in an official Docker image run "docker-php-ext-install ffi".',
            );
        }
        try {
            $this->c = self::bind(self::DECLARATIONS);
        } catch (\FFI\Exception $refusal) {
            $remedy = PHP_SAPI === 'fpm-fcgi'
                ? 'Add "php_admin_value[ffi.enable] = true" to the pool\'s configuration, and reload PHP-FPM.'
                : 'Set "ffi.enable = true" in php.ini.';
            throw new SetupException("holdoff needs FFI, but PHP says: {$refusal->getMessage()}. $remedy");
        }
    }

    /** @return CFunctions */
    public static function bind(string $declarations): object
    {
        /** @var CFunctions */
        return \FFI::cdef($declarations);
    }

    /**
     * Loads a library for the rest of the process's life, where FFI alone would unload it with the request.
     *
     * @throws SetupException with the loader's own words
     */
    public function pin(string $library): void
    {
        if ($this->c->dlopen($library, self::RTLD_NOW) === 0) {
            throw new SetupException((string) $this->c->dlerror());
        }
    }

    /** Identifies the loaded copy of a library. It is 0 if there is none. */
    public function handleOf(string $library): int
    {
        return $this->c->dlopen($library, self::RTLD_NOW | self::RTLD_NOLOAD);
    }

    public function isGlibc(): bool
    {
        $c = self::bind('uintptr_t dlsym(uintptr_t library, const char *name);');
        return $c->dlsym(self::RTLD_DEFAULT, 'gnu_get_libc_version') !== 0;
    }

    /** glibc would keep the tens of megabytes that compiling used for as long as the process lives. */
    public function releaseFreeMemory(): void
    {
        if ($this->isGlibc()) {
            self::bind('int malloc_trim(size_t pad);')->malloc_trim(0);
        }
    }

    public function environment(string $name): ?string
    {
        return $this->c->getenv($name);
    }

    /** Unlike putenv(), this outlasts the request. Null removes the variable. */
    public function setEnvironment(string $name, ?string $value): void
    {
        if ($value === null) {
            self::bind('int unsetenv(const char *name);')->unsetenv($name);
        } else {
            self::bind('int setenv(const char *name, const char *value, int replace);')->setenv($name, $value, 1);
        }
    }

    /**
     * @template T
     * @param array<string, string> $variables
     * @param \Closure(): T $work
     * @return T
     */
    public function withEnvironment(array $variables, \Closure $work): mixed
    {
        $names = array_keys($variables);
        $before = array_map($this->environment(...), $names);
        array_map($this->setEnvironment(...), $names, $variables);
        try {
            return $work();
        } finally {
            array_map($this->setEnvironment(...), $names, $before);
        }
    }

    public function userId(): int
    {
        return self::bind('uint32_t geteuid(void);')->geteuid();
    }

    public function threadId(): int
    {
        return $this->c->pthread_self();
    }
}
