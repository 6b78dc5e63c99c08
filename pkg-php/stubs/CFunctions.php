<?php

declare(strict_types=1);

namespace Holdoff\Stubs;

/**
 * For the type checker only: the C library as FFI presents it.
 *
 * @property \FFI\CData $_exit
 * @method object new(string $type)
 * @method callable cast(string $type, int $address)
 * @method int dlopen(string $path, int $flags)
 * @method int dlsym(int $library, string $name)
 * @method int dladdr(int $address, object $info)
 * @method string|null dlerror()
 * @method int setenv(string $name, string $value, int $overwrite)
 * @method int unsetenv(string $name)
 * @method int geteuid()
 * @method int malloc_trim(int $pad)
 * @method int pthread_self()
 * @method int sigfillset(object $set)
 * @method int pthread_sigmask(int $how, object $set, ?object $previous)
 * @method int sched_getscheduler(int $id)
 * @method int sched_setscheduler(int $id, int $policy, object $priority)
 * @method int open(string $path, int $flags)
 * @method int memfd_create(string $name, int $flags)
 * @method int sendfile(int $to, int $from, null $offset, int $size)
 * @method int close(int $descriptor)
 * @method int on_exit(\FFI\CData $handler, null $argument)
 */
interface CFunctions
{
    /** @param list<mixed> $arguments */
    public function __call(string $name, array $arguments): mixed;

    public function __get(string $name): mixed;
}
