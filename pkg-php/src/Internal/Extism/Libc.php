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
    /** Every web request pays for binding this, so what only a process's first use needs is bound where it is used. */
    private const DLADDR = 'int dladdr(uintptr_t address, const char **info);';
    private const LOADER = <<<'C'
        uintptr_t dlopen(const char *path, int flags);
        uintptr_t dlsym(uintptr_t library, const char *name);
        const char *dlerror(void);
        C;

    private const RTLD_NOW = 2;
    /** @var int */
    private const RTLD_DEFAULT = \PHP_OS_FAMILY === 'Darwin' ? -2 : 0;

    /** @var CFunctions */
    private readonly object $c;

    /** @throws SetupException */
    public function __construct()
    {
        if (!\in_array(\PHP_OS_FAMILY, ['Linux', 'Darwin'], true)) {
            throw new SetupException('holdoff runs on Linux and macOS. On Windows, use WSL or a container.');
        }
        if (!\extension_loaded('ffi')) {
            throw new SetupException(
                'holdoff needs PHP\'s FFI extension. Add "extension=ffi" to php.ini, '
                . 'or in an official Docker image run "docker-php-ext-install ffi".',
            );
        }
        try {
            $this->c = self::bind(self::DLADDR);
        } catch (\FFI\Exception $refusal) {
            $remedy = \PHP_SAPI === 'fpm-fcgi'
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
     * @param list<string> $functions
     * @return array<string, int> the address of each, or 0 if the library lacks it
     * @throws SetupException with the loader's own words
     */
    public function pin(string $library, array $functions): array
    {
        $c = self::bind(self::LOADER);
        $handle = $c->dlopen($library, self::RTLD_NOW) ?: throw new SetupException((string) $c->dlerror());
        return \array_combine($functions, \array_map(static fn(string $name) => $c->dlsym($handle, $name), $functions));
    }

    /** The file of the loaded library that has this function at this address, if there is one. */
    public function fileWith(string $function, int $address): ?string
    {
        // A Dl_info: the file, its address, the nearest symbol, and its address.
        /** @var \ArrayAccess<int, string|null> $info */
        $info = $this->c->new('const char *[4]');
        return $this->c->dladdr($address, $info) !== 0 && $info[2] === $function ? $info[0] : null;
    }

    /** A C function that PHP can call. */
    public function functionAt(int $address, string $type): mixed
    {
        return $this->c->cast($type, $address);
    }

    public function isGlibc(): bool
    {
        return self::bind(self::LOADER)->dlsym(self::RTLD_DEFAULT, 'gnu_get_libc_version') !== 0;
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
        $value = \getenv($name, local_only: true);
        return $value === false ? null : $value;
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
        $names = \array_keys($variables);
        $before = \array_map($this->environment(...), $names);
        \array_map($this->setEnvironment(...), $names, $variables);
        try {
            return $work();
        } finally {
            \array_map($this->setEnvironment(...), $names, $before);
        }
    }

    public function userId(): int
    {
        return self::bind('uint32_t geteuid(void);')->geteuid();
    }

    /** It is 0 where PHP has only one thread. */
    public function threadId(): int
    {
        return \PHP_ZTS ? self::bind('uintptr_t pthread_self(void);')->pthread_self() : 0;
    }
}
