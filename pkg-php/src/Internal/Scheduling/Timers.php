<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

/**
 * The host's own time limits, at most one for each attempt that is under way.
 *
 * @internal
 */
final class Timers
{
    /** @var array<int, float> */
    private array $times = [];
    /** @var array<int, Attempt> */
    private array $owners = [];

    public function __construct(private readonly Clock $clock)
    {
    }

    public function set(Attempt $owner, float $inMs): void
    {
        $this->times[\spl_object_id($owner)] = $this->clock->now() + $inMs;
        $this->owners[\spl_object_id($owner)] = $owner;
    }

    public function has(Attempt $owner): bool
    {
        return isset($this->times[\spl_object_id($owner)]);
    }

    public function clear(Attempt $owner): void
    {
        unset($this->times[\spl_object_id($owner)], $this->owners[\spl_object_id($owner)]);
    }

    public function next(): float
    {
        return $this->times === [] ? \INF : \min($this->times);
    }

    /** Call it only just after the transfers were moved on: an answer that waits unread in a socket is not late. */
    public function ring(): void
    {
        foreach ($this->owners as $id => $owner) {
            if (($this->times[$id] ?? \INF) <= $this->clock->now()) {
                $this->clear($owner);
                $owner->timeIsUp();
            }
        }
    }
}
