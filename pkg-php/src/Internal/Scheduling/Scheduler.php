<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

use Holdoff\Internal\PluginTrap;
use Holdoff\Internal\Process;
use Holdoff\Internal\Shapes;

/**
 * Carries out one engine's outputs, for all the calls that share it.
 *
 * Users' callbacks run inside it and can make calls of their own, so any method can be entered again. That is why
 * work waits in queues on the object, and never in a local variable.
 *
 * @phpstan-import-type Output from Shapes
 * @phpstan-import-type Limits from Shapes
 * @internal
 */
final class Scheduler
{
    /** How long one of several busy transports may block the others. */
    public const TURN_MS = 2.0;

    public readonly Clock $clock;
    public readonly Timers $timers;

    /** @var array<int, array<string, mixed>> each client's `open` input */
    private array $clients = [];
    /** @var array<int, Call> */
    private array $calls = [];
    /** @var list<int> calls that the engine lost before they were sent */
    private array $toBeginAgain = [];
    /** @var \SplQueue<non-empty-array<string, Output>> */
    private \SplQueue $outputs;
    /** @var \SplQueue<Output> */
    private \SplQueue $sends;
    /** @var array<string, Output> outputs that concern no call, by their kind */
    private array $replies = [];
    /** @var array<int, Transport> */
    private array $transports = [];
    private int $lastId = 0;
    private int $pid;

    public function __construct(private readonly Engine $engine)
    {
        $this->clock = $engine->clock;
        $this->timers = new Timers($this->clock);
        $this->outputs = new \SplQueue();
        $this->sends = new \SplQueue();
        $this->pid = Process::id();
    }

    public function __destruct()
    {
        // As a script ends, PHP runs destructors in any order, and one of the user's may still wait for a call.
        if ($this->calls === []) {
            $this->engine->stop();
        }
    }

    /**
     * @param array<array-key, mixed> $options
     * @throws \InvalidArgumentException
     */
    public function open(#[\SensitiveParameter] array $options): int
    {
        $id = ++$this->lastId;
        $context = Process::servesWebRequests() ? 'web' : 'process';
        $open = ['client' => $id, 'options' => (object) $options, 'context' => $context];
        if ($options === [] && $id === 1) {
            // There is nothing to refuse, so a web request's first call can carry it.
            $this->engine->tell('open', $open, urgent: false);
        } elseif ($refusal = $this->ask('open', $open, 'invalid')) {
            throw new \InvalidArgumentException($refusal['message']);
        }
        $this->clients[$id] = $open;
        return $id;
    }

    public function close(int $client): void
    {
        unset($this->clients[$client]);
        $this->engine->tell('close', ['client' => $client], urgent: false);
    }

    /** @return Limits */
    public function limits(): array
    {
        $store = $this->engine->store;
        $known = $this->ask('limits', ['stored' => $store === null ? [] : AllRecords::read($store)], 'limits');
        /** @var Limits */
        return ['store' => $this->engine->storeName()] + ($known ?? []);
    }

    public function reset(): void
    {
        $blank = $this->ask('reset', [], 'blank');
        if ($blank !== null && $this->engine->store !== null) {
            AllRecords::replace($this->engine->store, $blank['value'], $blank['ttlMs']);
        }
    }

    /** Returns the call's number. The engine hears of it at the next step. */
    public function add(Call $call): int
    {
        $this->recoverIfLost();
        $id = ++$this->lastId;
        $this->calls[$id] = $call;
        $this->tell('begin', $id, $call->description());
        return $id;
    }

    /** @param array<string, mixed> $fields */
    public function tell(string $input, int $call, #[\SensitiveParameter] array $fields = []): void
    {
        if (isset($this->calls[$call])) {
            $this->engine->tell($input, ['call' => $call] + $fields);
        }
    }

    /** Has whoever waits drive the transport, until it is no longer busy. */
    public function drive(Transport $transport): void
    {
        $this->transports[\spl_object_id($transport)] = $transport;
    }

    /** The next moment at which there is something to do, or INF. */
    public function nextDue(): float
    {
        return \min($this->calls === [] ? \INF : $this->engine->wakeAt, $this->timers->next());
    }

    /** Does all that can be done now. */
    public function run(): void
    {
        do {
            $this->decide();
            $sent = !$this->sends->isEmpty();
            while (!$this->sends->isEmpty()) {
                $send = $this->sends->dequeue();
                ($this->calls[$send['call'] ?? 0] ?? null)?->send($send['timeoutMs'], $send['repeatable']);
            }
        } while ($sent);
    }

    /** Does all but send, so it is safe inside a transport's callback, where no transfer can be started. */
    public function decide(): void
    {
        $this->recoverIfLost();
        while (true) {
            if (!$this->outputs->isEmpty()) {
                foreach ($this->outputs->dequeue() as $kind => $fields) {
                    $this->carryOut($kind, $fields);
                }
            } elseif ($this->engine->needsStep()) {
                $this->step();
            } elseif ($this->toBeginAgain !== []) {
                // One for each step, so that a call which traps the engine fails alone.
                $id = \array_shift($this->toBeginAgain);
                $this->tell('begin', $id, $this->calls[$id]->description());
            } else {
                return;
            }
        }
    }

    /** Waits until something happens, or for `$limitMs`, and acts on it. */
    public function advance(float $limitMs): void
    {
        if ($this->engine->needsStep() || !$this->sends->isEmpty()) {
            $this->run();
            return;
        }
        foreach ($this->transports as $id => $transport) {
            if (!$transport->isBusy()) {
                unset($this->transports[$id]);
            }
        }
        $ms = \max(0.0, \min($limitMs, $this->nextDue() - $this->clock->now()));
        if ($this->transports !== []) {
            $turnMs = \count($this->transports) > 1 ? \min($ms, self::TURN_MS) : $ms;
            foreach ($this->transports as $transport) {
                $transport->advance($turnMs);
            }
        } elseif (\is_finite($ms)) {
            $this->clock->sleep($ms);
        } else {
            throw new \LogicException('This call waits for the end of another, which cannot end until it returns');
        }
        $this->timers->ring();
        $this->run();
    }

    /**
     * @param array<string, mixed> $fields
     * @return Output|null
     */
    private function ask(string $input, #[\SensitiveParameter] array $fields, string $reply): ?array
    {
        $this->recoverIfLost();
        $this->engine->tell($input, $fields);
        $this->step(rethrow: true);
        $this->decide();
        $answer = $this->replies[$reply] ?? null;
        unset($this->replies[$reply]);
        return $answer;
    }

    private function step(bool $rethrow = false): void
    {
        try {
            foreach ($this->engine->step() as $output) {
                $this->outputs->enqueue($output);
            }
        } catch (PluginTrap | \InvalidArgumentException $fault) {
            $this->recover(\array_unique($this->engine->callsConcerned()));
            if ($rethrow) {
                throw $fault;
            }
        }
    }

    /** @param Output $fields */
    private function carryOut(string $output, array $fields): void
    {
        if ($output === 'swap') {
            foreach ($this->engine->swap($fields) as $then) {
                $this->sends->enqueue($then['send']);
            }
            return;
        }
        if (!isset($fields['call'])) {
            $this->replies[$output] = $fields;
            return;
        }
        $call = $this->calls[$fields['call']] ?? null;
        if ($output === 'finish' || $output === 'invalid') {
            unset($this->calls[$fields['call']]);
        }
        match ($output) {
            'send' => $this->sends->enqueue($fields),
            'showRequest' => $call?->showRequest($fields['maxBytes']),
            'showResponse' => $call?->attempt?->show($fields['maxBytes'], $fields['maxMs']),
            'hold' => $call?->attempt?->hold($fields['maxBytes'], $fields['maxMs']),
            'event' => $call?->session->listener?->tell($fields['event']),
            'finish' => $call?->finish($fields['outcome'], $fields['message']),
            default => $call?->refuse(new \InvalidArgumentException($fields['message'])),
        };
    }

    private function recoverIfLost(): void
    {
        if ($this->engine->wasLost()) {
            $this->recover([]);
        }
    }

    /**
     * Starts the engine anew. A call that was sent ends with whatever comes of that, and one that was not begins again.
     *
     * @param array<int> $suspects the calls that the failed step was about
     */
    private function recover(array $suspects): void
    {
        $calls = $this->calls;
        $forked = $this->pid !== Process::id();
        $this->pid = Process::id();
        $this->calls = $this->toBeginAgain = [];
        $this->outputs = new \SplQueue();
        $this->sends = new \SplQueue();
        if ($forked) {
            $this->transports = [];
        }

        $this->engine->restart();
        foreach ($this->clients as $open) {
            $this->engine->tell('open', $open, urgent: false);
        }
        foreach ($calls as $id => $call) {
            if ($forked) {
                $call->disown();
            } elseif ($suspects !== [$id] && $call->canBeginAgain()) {
                $this->calls[$id] = $call;
                $this->toBeginAgain[] = $id;
            } else {
                $call->finishWithoutEngine();
            }
        }
    }
}
