<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

/**
 * Keeps libextism's threads out of the application's way. A thread inherits these settings from the one that starts it.
 *
 * @internal
 */
final class Threads
{
    private const SIGNALS = 'int sigfillset(void *set); int pthread_sigmask(int how, const void *set, void *previous);';
    private const SCHEDULING = 'int sched_getscheduler(int id); int sched_setscheduler(int id, int policy, void *p);';

    /** @var int */
    private const SIG_SETMASK = \PHP_OS_FAMILY === 'Darwin' ? 3 : 2;
    private const SIGSET = 'uint64_t[16]';
    private const SCHED_OTHER = 0;
    private const SCHED_BATCH = 3;

    /**
     * Threads that $work starts block every signal. They would otherwise take the signals that the application blocks
     * later, and a SIGTERM that it meant to put off would kill it.
     *
     * @param \Closure(): int $work
     */
    public static function startedBy(\Closure $work): int
    {
        $c = Libc::bind(self::SIGNALS);
        $all = $c->new(self::SIGSET);
        $previous = $c->new(self::SIGSET);
        $c->sigfillset($all);
        $c->pthread_sigmask(self::SIG_SETMASK, $all, $previous);
        try {
            return \PHP_OS_FAMILY === 'Linux' ? self::asBatch($work) : $work();
        } finally {
            $c->pthread_sigmask(self::SIG_SETMASK, $previous, null);
        }
    }

    /**
     * Each call wakes libextism's timer thread, which on a busy machine would take the core from the caller and then
     * spin on the caller's lock. A batch thread waits for its turn.
     *
     * @param \Closure(): int $work
     */
    private static function asBatch(\Closure $work): int
    {
        $c = Libc::bind(self::SCHEDULING);
        if ($c->sched_getscheduler(0) !== self::SCHED_OTHER) {
            return $work();
        }
        $noPriority = $c->new('int[1]');
        $c->sched_setscheduler(0, self::SCHED_BATCH, $noPriority);
        try {
            return $work();
        } finally {
            $c->sched_setscheduler(0, self::SCHED_OTHER, $noPriority);
        }
    }
}
