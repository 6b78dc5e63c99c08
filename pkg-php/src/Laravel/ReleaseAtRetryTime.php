<?php

declare(strict_types=1);

namespace Holdoff\Laravel;

use Holdoff\Holdoff;

/**
 * Job middleware. When a job throws because a call must wait longer than it may, this puts the job back on its queue
 * until the call's `retryAt`. The job needs Laravel's `InteractsWithQueue`, and runs again from its start.
 */
final class ReleaseAtRetryTime
{
    public function __construct(private readonly Holdoff $holdoff = new Holdoff())
    {
    }

    /** @param callable(object): mixed $next */
    public function handle(object $job, callable $next): mixed
    {
        try {
            return $next($job);
        } catch (\Throwable $error) {
            $outcome = $this->holdoff->outcome($error);
            // To run the job again is to send its call again.
            $retryAt = $outcome !== null && $outcome['processed'] === 'no' ? $outcome['retryAt'] : null;
            if ($retryAt === null || !\method_exists($job, 'release')) {
                throw $error;
            }
            // Queues add the delay to the time in whole seconds, rounded down.
            $now = \intdiv($this->holdoff->session->scheduler->clock->wall(), 1000);
            $job->release(\max(0, (int) \ceil($retryAt / 1000) - $now));
            return null;
        }
    }
}
