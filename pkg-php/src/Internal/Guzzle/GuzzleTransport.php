<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Promise\PromiseInterface;
use GuzzleHttp\Promise\Utils;
use Holdoff\Internal\Companions;
use Holdoff\Internal\Scheduling\Call;
use Holdoff\Internal\Scheduling\Scheduler;
use Holdoff\Internal\Scheduling\Transport;

/**
 * Runs a scheduler inside Guzzle's loop. Waiting on a transfer gives the process over to that loop, often until all
 * transfers have ended, so the scheduler runs as a task in Guzzle's queue, and an alarm ends the loop's sleep.
 *
 * @internal
 */
final class GuzzleTransport implements Transport
{
    /** Guzzle wakes each second while it has transfers, so only what is due sooner needs the alarm. */
    private const ALARM_RANGE_MS = 1100.0;

    /** @var array<int, PromiseInterface|null> transfers under way; null once waited on, which Guzzle allows once */
    private array $transfers = [];
    private ?Alarm $alarm = null;
    private bool $queued = false;
    private bool $polled = false;
    private float $lookAt = \INF;
    /** How many of holdoff's own waits are on the stack. */
    private int $waits = 0;

    private function __construct(private readonly Scheduler $scheduler)
    {
    }

    public static function of(Scheduler $scheduler): self
    {
        return Companions::of($scheduler, static fn(): self => new self($scheduler));
    }

    public function started(object $attempt, PromiseInterface $transfer): void
    {
        $this->transfers[\spl_object_id($attempt)] = $transfer;
        $this->scheduler->drive($this);
    }

    public function ended(object $attempt): void
    {
        unset($this->transfers[\spl_object_id($attempt)]);
        $this->runSoon();
    }

    public function hasTransfers(): bool
    {
        return $this->transfers !== [];
    }

    /** A transfer has just been moved on. */
    public function heartbeat(bool $withNews): void
    {
        if ($withNews || $this->lookAt <= $this->scheduler->clock->now()) {
            $this->runAfterPolling();
        }
    }

    /** Queues one run of the scheduler, for all that happens until then. */
    public function runSoon(): void
    {
        if (!$this->queued) {
            $this->queued = true;
            Utils::queue()->add($this->run(...));
        }
    }

    public function await(Call $call): void
    {
        $this->scheduler->drive($this);
        $call->wait();
    }

    public function isBusy(): bool
    {
        return !Utils::queue()->isEmpty() || $this->firstToWaitOn() !== null;
    }

    public function advance(float $ms): void
    {
        $this->waits++;
        try {
            if (!Utils::queue()->isEmpty()) {
                Utils::queue()->run();
            } elseif (($id = $this->firstToWaitOn()) !== null) {
                $transfer = $this->transfers[$id];
                $this->transfers[$id] = null;
                $this->lookAt = $this->scheduler->nextDue() - self::ALARM_RANGE_MS;
                if ($this->lookAt <= $this->scheduler->clock->now()) {
                    $this->runSoon();
                }
                $transfer?->wait(false);
            }
        } finally {
            $this->waits--;
        }
    }

    private function firstToWaitOn(): ?int
    {
        foreach ($this->transfers as $id => $transfer) {
            if ($transfer !== null) {
                return $id;
            }
        }
        return null;
    }

    private function runAfterPolling(): void
    {
        $this->polled = true;
        $this->runSoon();
    }

    private function run(): void
    {
        $this->queued = false;
        if ($this->polled) {
            $this->polled = false;
            $this->scheduler->timers->ring();
        }
        $this->scheduler->run();

        $due = $this->scheduler->nextDue();
        $this->lookAt = $due - self::ALARM_RANGE_MS;
        // With no transfers, a wait of holdoff's own sleeps by itself, but a loop of the user's would end or spin.
        $needed = $this->hasTransfers() ? $this->lookAt <= $this->scheduler->clock->now() : $this->waits === 0;
        if ($needed && \is_finite($due)) {
            $this->lookAt = $due;
            $this->alarm ??= new Alarm($this->scheduler->clock);
            $this->alarm->set($due, $this->runAfterPolling(...));
        } else {
            $this->alarm?->clear();
        }
    }
}
