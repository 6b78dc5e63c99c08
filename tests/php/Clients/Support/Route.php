<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients\Support;

/**
 * A URL of server.js that answers with each step in turn, and then repeats the last. A step can have `status`,
 * `headers`, `body`, `bytes` (of filler), `drip` (endlessly), `tail`, `cutUnread` (at the request's headers), `cut`
 * (before its own), `cutBody`, and `headersAfter` and `endAfter`, each in milliseconds or from {@see has()}.
 */
final class Route
{
    public const REFUSAL = ['status' => 429, 'headers' => ['Retry-After' => '2'], 'body' => 'slow down'];
    public const SPENT = ['status' => 429, 'headers' => ['Retry-After' => '7200'], 'body' => 'come back later'];
    public const FAULT = ['status' => 503, 'body' => 'an error, which is longer than the answer'];
    public const OK = ['body' => 'done'];
    public const SILENCE = ['headersAfter' => 600_000];

    private static array $server;

    public readonly string $url;
    private readonly string $name;

    public function __construct(array ...$steps)
    {
        self::$server ??= self::startServer();
        // Short, so that it is not taken for a secret or an id.
        static $count = 0;
        $this->name = 'r' . strtr((string) ++$count, '0123456789', 'abcdefghij');
        $this->url = self::$server['url'] . "/$this->name";
        $post = ['method' => 'POST', 'header' => 'Content-Type: application/json', 'content' => json_encode($steps)];
        file_get_contents("$this->url/_script", context: stream_context_create(['http' => $post]));
    }

    /** A URL whose port this process holds without listening, so that connections are refused. */
    public static function refusingUrl(): string
    {
        static $socket;
        $socket ??= stream_socket_server('tcp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
        return 'http://' . stream_socket_get_name($socket, false) . '/down';
    }

    /** A condition for another route's step. */
    public function has(int $requests): array
    {
        return ['route' => $this->name, 'requests' => $requests];
    }

    public function seen(?string $field = null): array
    {
        $seen = json_decode(file_get_contents("$this->url/_seen"), true);
        return $field === null ? $seen : array_column($seen, $field);
    }

    /** Whether the client lets go of a request's connection, given a few seconds. */
    public function isLetGo(int $request = 0): bool
    {
        for ($tries = 0; $tries < 500 && !$this->seen('closed')[$request]; $tries++) {
            usleep(10_000);
        }
        return $tries < 500;
    }

    /** It ends when this process does, and so closes its input. */
    private static function startServer(): array
    {
        $process = proc_open(['node', __DIR__ . '/server.js'], [['pipe', 'r'], ['pipe', 'w']], $pipes);
        return ['url' => trim(fgets($pipes[1])), 'process' => $process, 'pipes' => $pipes];
    }
}
