<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

/**
 * Symfony queues transfers for a host's few connections, and each that waits there slows every look at the others. So
 * it is given only a few more than it has started, and the rest wait here.
 *
 * @internal
 */
final class Backlog
{
    private const MOST_UNSTARTED = 16;

    /** @var array<string, array<int, SymfonyAttempt>> by host */
    private array $waiting = [];
    /** @var array<string, array<int, true>> by host */
    private array $unstarted = [];

    /** @return bool whether it can go to Symfony now */
    public function admit(SymfonyAttempt $attempt): bool
    {
        if (\count($this->unstarted[$attempt->host] ?? []) < self::MOST_UNSTARTED) {
            return $this->unstarted[$attempt->host][\spl_object_id($attempt)] = true;
        }
        $this->waiting[$attempt->host][\spl_object_id($attempt)] = $attempt;
        return false;
    }

    /** It has started, or ended. */
    public function remove(SymfonyAttempt $attempt): void
    {
        [$host, $id] = [$attempt->host, \spl_object_id($attempt)];
        unset($this->unstarted[$host][$id], $this->waiting[$host][$id]);
        if (empty($this->unstarted[$host]) && empty($this->waiting[$host])) {
            unset($this->unstarted[$host], $this->waiting[$host]);
        }
    }

    /** @return list<SymfonyAttempt> those whose turn has come */
    public function release(): array
    {
        $released = [];
        foreach (\array_keys($this->waiting) as $host) {
            $places = self::MOST_UNSTARTED - \count($this->unstarted[$host] ?? []);
            foreach (\array_slice($this->waiting[$host], 0, $places, preserve_keys: true) as $id => $attempt) {
                unset($this->waiting[$host][$id]);
                $this->admit($released[] = $attempt);
            }
        }
        return $released;
    }

    public function isEmpty(): bool
    {
        return $this->waiting === [];
    }
}
