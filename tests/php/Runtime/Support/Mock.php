<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime\Support;

/** examples/mock as a process, for as long as this object lives. */
final class Mock
{
    public readonly string $url;

    /** @var resource */
    private $process;

    public function __construct(string ...$flags)
    {
        $command = ['node', Site::CHECKOUT . '/examples/mock/serve.js', ...$flags];
        $this->process = proc_open($command, [1 => ['pipe', 'w']], $pipes);
        $this->url = trim(fgets($pipes[1]) ?: throw new \RuntimeException('The mock did not start.'));
    }

    public function counts(): array
    {
        return json_decode(file_get_contents("$this->url/_mock/counts"), true);
    }

    public function failNext(string $error): void
    {
        $post = ['method' => 'POST', 'header' => 'Content-Type: application/json', 'content' => json_encode([$error])];
        file_get_contents("$this->url/_mock/fail-next", context: stream_context_create(['http' => $post]));
    }

    public function __destruct()
    {
        proc_terminate($this->process);
        proc_close($this->process);
    }
}
