<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime\Support;

/** A command that has run to its end. */
final class Run
{
    private function __construct(
        public readonly int $status,
        public readonly string $output,
        public readonly string $errors,
    ) {
    }

    /** One that hangs is killed, with its children, after two minutes. */
    public static function of(array $command, array $environment = [], ?string $folder = null): self
    {
        $streams = [1 => tmpfile(), 2 => tmpfile()];
        $process = proc_open(
            ['timeout', '--signal=KILL', '120', ...$command],
            [0 => ['file', '/dev/null', 'r']] + $streams,
            $pipes,
            $folder,
            $environment + getenv(),
        );
        $status = proc_close($process);
        array_map(rewind(...), $streams);
        return new self($status, ...array_map(stream_get_contents(...), $streams));
    }

    public function orFail(): self
    {
        return $this->status === 0 ? $this : throw new \RuntimeException(
            "The command ended with status $this->status:\n$this->output\n$this->errors",
        );
    }

    /** What it printed, if it ended well and complained of nothing. */
    public function json(): mixed
    {
        if ($this->orFail()->errors !== '') {
            throw new \RuntimeException("The command complained: $this->errors");
        }
        return json_decode($this->output, true) ?? throw new \RuntimeException("Not JSON: $this->output");
    }
}
