<?php

declare(strict_types=1);

namespace Holdoff\Internal;

use Holdoff\Exception\SetupException;
use Holdoff\Internal\Extism\Runtime;

/**
 * The engine's Extism plugin, whose two exports docs/protocol.md describes. It lives as long as the process, so a
 * PHP-FPM worker finds it as its last request left it.
 *
 * @internal
 */
final class Plugin
{
    // Headers and bodies can hold any bytes.
    private const JSON_FLAGS = \JSON_INVALID_UTF8_SUBSTITUTE | \JSON_UNESCAPED_SLASHES | \JSON_UNESCAPED_UNICODE;

    /** @var array<string, self> */
    private static array $instances = [];

    private int $pid;
    private int $generation = 0;

    private function __construct(private readonly string $wasmFile)
    {
        $this->pid = Process::id();
        Runtime::current()->prepare($wasmFile);
    }

    /**
     * @param string|null $wasmFile another plugin than the engine, for tests
     * @throws SetupException
     */
    public static function instance(?string $wasmFile = null): self
    {
        $wasmFile ??= \dirname(__DIR__, 2) . '/holdoff.wasm';
        return self::$instances[$wasmFile] ??= new self($wasmFile);
    }

    /**
     * @param array<string, mixed> $step
     * @return array<string, mixed>
     * @throws \InvalidArgumentException|PluginTrap
     */
    public function step(#[\SensitiveParameter] array $step): array
    {
        $lines = \explode("\n", $this->call('step', $step + ['lines' => true]));
        /** @var array{outputs?: list<array{swap?: array<string, mixed>}>} $answer */
        $answer = \json_decode($lines[0], true, flags: \JSON_THROW_ON_ERROR);
        foreach ($answer['outputs'] ?? [] as $place => $output) {
            // Each record that is empty here follows the JSON, as a line.
            foreach (\array_keys($output['swap'] ?? [], '', true) as $field) {
                $answer['outputs'][$place]['swap'][$field] = \next($lines);
            }
        }
        return $answer;
    }

    /**
     * @param array<string, mixed> $question
     * @return array<string, mixed>
     * @throws \InvalidArgumentException|PluginTrap
     */
    public function explain(#[\SensitiveParameter] array $question): array
    {
        /** @var array<string, mixed> */
        return \json_decode($this->call('explain', $question), true, flags: \JSON_THROW_ON_ERROR);
    }

    /** Changes when the plugin's state was lost, by a trap or a fork. Each engine must then be started anew. */
    public function generation(): int
    {
        $pid = Process::id();
        if ($pid !== $this->pid) {
            $this->pid = $pid;
            $this->generation++;
        }
        return $this->generation;
    }

    /** @param array<string, mixed> $input */
    private function call(string $export, #[\SensitiveParameter] array $input): string
    {
        // Not JSON_THROW_ON_ERROR: that exception's trace would hold the input, credentials included.
        $json = \json_encode($input, self::JSON_FLAGS);
        if ($json === false) {
            throw new \InvalidArgumentException('holdoff cannot use a value it was given: ' . \json_last_error_msg());
        }

        try {
            return Runtime::current()->call($this->wasmFile, $export, $json);
        } catch (PluginTrap $trap) {
            $this->generation++;
            throw $trap;
        }
    }
}
