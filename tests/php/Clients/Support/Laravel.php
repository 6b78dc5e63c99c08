<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients\Support;

use Illuminate\Container\Container;
use Illuminate\Pipeline\Pipeline;
use Illuminate\Queue\Jobs\SyncJob;
use Illuminate\Support\Facades\Facade;

/** As much of a Laravel application as its HTTP client and job middleware need. */
final class Laravel
{
    public static function boot(): void
    {
        class_exists(\Illuminate\Http\Client\Factory::class);
        Facade::setFacadeApplication(new Container());
    }

    /** Runs a job through its middleware, as a worker does. Returns the delay, if it was put back. */
    public static function work(object $job): ?int
    {
        $job->setJob($queued = new class (new Container(), '{}', 'sync', 'default') extends SyncJob {
            public ?int $delay = null;

            public function release($delay = 0)
            {
                parent::release($this->delay = $delay);
            }
        });
        (new Pipeline(new Container()))->send($job)->through($job->middleware())->then(fn($job) => $job->handle());
        return $queued->delay;
    }
}
