<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

use Holdoff\Internal\Plugin;
use Holdoff\Internal\PluginTrap;
use Holdoff\Internal\Process;
use Holdoff\Internal\Shapes;
use Holdoff\Store\Store;

/**
 * One engine inside the plugin, with its clock and its store. It gathers inputs, so that one step carries many.
 *
 * @phpstan-import-type Output from Shapes
 * @internal
 */
final class Engine
{
    /** @var array<string, true> */
    private static array $namesInUse = [];

    /** When the engine wants its next step, even if nothing happens. */
    public float $wakeAt = \INF;

    private readonly Plugin $plugin;
    private readonly string $name;
    private int $generation;
    /** @var list<array<string, array<string, mixed>|\stdClass>> */
    private array $inputs = [];
    /** @var list<array<string, array<string, mixed>|\stdClass>> those of a step that is under way, or failed */
    private array $lastInputs = [];
    private bool $urgent = false;
    /** @var array<int, list<array{send: Output}>> each swap's `then`, until anything happens that could change it */
    private array $foretold = [];

    /**
     * @param Store|null $store null keeps everything in the engine
     * @param bool $lasting whether its store can be found again by name
     */
    public function __construct(
        public readonly ?Store $store,
        private readonly bool $lasting = false,
        public readonly Clock $clock = new Clock(),
    ) {
        $this->plugin = Plugin::instance();
        $this->name = $this->freeName();
        self::$namesInUse[$this->name] = true;
        $this->restart();
    }

    /** After this it counts as lost, so it would be started anew. */
    public function stop(): void
    {
        unset(self::$namesInUse[$this->name]);
        // A web worker's next request takes the engine over, with what it has learnt.
        if ($this->lasting || ($this->store !== null && Process::servesWebRequests()) || $this->wasLost()) {
            return;
        }
        $this->tell('stop');
        $this->step();
        $this->generation = -1;
    }

    public function storeName(): string
    {
        return $this->store?->name() ?? 'memory';
    }

    /** Whether a trap or a fork has ended the engine since it was started. */
    public function wasLost(): bool
    {
        return $this->plugin->generation() !== $this->generation;
    }

    public function restart(): void
    {
        $this->generation = $this->plugin->generation();
        $this->wakeAt = \INF;
        $this->inputs = $this->foretold = [];
        $this->urgent = false;
        $this->tell('start', ['shared' => $this->store !== null, 'seed' => \random_int(0, 2 ** 53 - 1)], urgent: false);
        $this->tell('blocking', urgent: false);
    }

    /**
     * @param array<string, mixed> $fields
     * @param bool $urgent false lets the input wait for a step that is made anyway
     */
    public function tell(string $input, #[\SensitiveParameter] array $fields = [], bool $urgent = true): void
    {
        $this->inputs[] = [$input => $fields ?: new \stdClass()];
        if ($urgent) {
            $this->urgent = true;
            $this->foretold = [];
        }
    }

    public function needsStep(): bool
    {
        return $this->urgent || $this->wakeAt <= $this->clock->now();
    }

    /** @return list<int> the calls that the step which failed had inputs for */
    public function callsConcerned(): array
    {
        /** @var list<array{call: int}> $fields */
        $fields = \array_map(static fn(array $input) => \current($input), $this->lastInputs);
        return \array_column($fields, 'call');
    }

    /**
     * @return list<non-empty-array<string, Output>> the outputs
     * @throws \InvalidArgumentException|PluginTrap
     */
    public function step(): array
    {
        // Taken first, because a destructor can run at any moment and add more.
        $this->lastInputs = $this->inputs;
        $this->inputs = [];
        $this->urgent = false;
        /** @var array{outputs: list<non-empty-array<string, Output>>, wakeAt: int|float|null} $result */
        $result = $this->plugin->step([
            'engine' => $this->name,
            'now' => $this->clock->now(),
            'wall' => $this->clock->wall(),
            'inputs' => $this->lastInputs,
        ]);
        $this->lastInputs = [];
        $this->wakeAt = (float) ($result['wakeAt'] ?? \INF);
        /** @var array<int, list<array{send: Output}>> $foretold */
        $foretold = \array_column(\array_column($result['outputs'], 'swap'), 'then', 'exchange');
        // @mago-expect analysis:redundant-comparison,redundant-condition (a destructor may have added some)
        $this->foretold = $this->inputs === [] ? $foretold : [];
        return $result['outputs'];
    }

    /**
     * @param Output $request a `swap` output
     * @return list<array{send: Output}> the sends that follow, where the engine need not be asked for them
     */
    public function swap(array $request): array
    {
        $answer = ['exchange' => $request['exchange']];
        try {
            $swap = $this->store?->swap($request['key'], $request['expected'], $request['next'], $request['ttlMs']);
        } catch (\Throwable) {
            $swap = null;
        }
        if ($swap === null) {
            $this->tell('storeFailed', $answer);
            return [];
        }
        if ($swap->tookOver) {
            $this->tell('peerLost');
        }
        $sends = $this->foretold[$request['exchange']] ?? [];
        $wasExpected = $request['next'] === null ? $swap->value === $request['expected'] : $swap->swapped;
        if ($wasExpected && $sends !== []) {
            $this->tell('sent', $answer + ['at' => $this->clock->now(), 'now' => $swap->now], urgent: false);
            return $sends;
        }
        $answer += ['swapped' => $swap->swapped, 'value' => $swap->value];
        $urgent = $request['urgent'] || !$swap->swapped;
        $this->tell('swapped', $urgent ? $answer + ['now' => $swap->now] : $answer, $urgent);
        return [];
    }

    private function freeName(): string
    {
        if ($this->lasting) {
            return $this->storeName();
        }
        if ($this->store === null) {
            // Never the name of an engine that a request which died left behind.
            return 'private ' . \bin2hex(\random_bytes(8));
        }
        $number = 0;
        do {
            $name = $this->storeName() . ' ' . ++$number;
        } while (isset(self::$namesInUse[$name]));
        return $name;
    }
}
