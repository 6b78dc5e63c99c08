<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime\Support;

/** One GET request over FastCGI, as a web server would make it. */
final class FastCgi
{
    private const BEGIN_REQUEST = 1;
    private const END_REQUEST = 3;
    private const PARAMS = 4;
    private const STDIN = 5;
    private const STDOUT = 6;
    private const STDERR = 7;
    private const ROLE_RESPONDER = 1;

    /** @var resource */
    private $socket;

    public function __construct(string $socket)
    {
        $this->socket = stream_socket_client("unix://$socket");
    }

    public function send(string $script, array $query = []): self
    {
        $parameters = '';
        $all = ['REQUEST_METHOD' => 'GET', 'SCRIPT_FILENAME' => $script, 'QUERY_STRING' => http_build_query($query)];
        foreach ($all as $name => $value) {
            $parameters .= pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
        }
        fwrite($this->socket, self::record(self::BEGIN_REQUEST, pack('nx6', self::ROLE_RESPONDER))
            . self::record(self::PARAMS, $parameters) . self::record(self::PARAMS) . self::record(self::STDIN));
        return $this;
    }

    /** The response's body as JSON. A warning in the script is an exception here. The worker is not free until then. */
    public function receive(): mixed
    {
        $streams = [self::STDOUT => '', self::STDERR => '', self::END_REQUEST => ''];
        while ($streams[self::END_REQUEST] === '') {
            $header = stream_get_contents($this->socket, 8) ?: throw new \RuntimeException('The worker died.');
            ['type' => $type, 'size' => $size, 'padding' => $padding] = unpack('x/Ctype/x2/nsize/Cpadding', $header);
            $streams[$type] .= substr(stream_get_contents($this->socket, $size + $padding), 0, $size);
        }
        fclose($this->socket);
        if ($streams[self::STDERR] !== '') {
            throw new \RuntimeException($streams[self::STDERR]);
        }
        return json_decode(explode("\r\n\r\n", $streams[self::STDOUT], 2)[1], true, flags: JSON_THROW_ON_ERROR);
    }

    private static function record(int $type, string $content = ''): string
    {
        return pack('CCnnx2', 1, $type, 1, strlen($content)) . $content;
    }
}
