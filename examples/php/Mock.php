<?php

declare(strict_types=1);

namespace Holdoff\Examples;

/** Runs examples/mock, which needs Node, for as long as this object lives. */
final class Mock
{
    public readonly string $url;
    /** @var resource */
    private $process;

    /** @param array<string, string|int|float> $flags as in examples/mock/README.md, such as `window-ms` */
    public function __construct(array $flags = [])
    {
        $command = ['node', __DIR__ . '/../mock/serve.js'];
        foreach ($flags as $name => $value) {
            $command[] = "--$name=$value";
        }
        $this->process = proc_open($command, [1 => ['pipe', 'w']], $pipes);
        $this->url = trim((string) fgets($pipes[1])) ?: throw new \RuntimeException('The mock API needs Node');
    }

    public function __destruct()
    {
        proc_terminate($this->process);
        proc_close($this->process);
    }

    /** @return array<string, int> */
    public function counts(): array
    {
        return json_decode(file_get_contents("$this->url/_mock/counts"), true);
    }

    public function failNext(string ...$errors): void
    {
        $post = ['method' => 'POST', 'header' => 'Content-Type: application/json', 'content' => json_encode($errors)];
        file_get_contents("$this->url/_mock/fail-next", context: stream_context_create(['http' => $post]));
    }
}
