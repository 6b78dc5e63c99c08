<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

/** @internal Where a connected client of ext-redis keeps its keys. Its TLS options cannot be read. */
final class PhpRedisAddress
{
    public readonly int $database;
    private readonly string $host;
    private readonly int $port;
    private readonly string $prefix;
    private readonly \SensitiveParameterValue $credentials;

    public function __construct(\Redis $client)
    {
        $this->database = $client->getDbNum();
        $this->host = $client->getHost();
        $this->port = $client->getPort();
        $this->prefix = (string) $client->getOption(\Redis::OPT_PREFIX);
        $this->credentials = new \SensitiveParameterValue($client->getAuth());
    }

    public function connect(): \Redis
    {
        $redis = new \Redis();
        $ready = $redis->connect($this->host, $this->port, Timeout::SECONDS, null, 0, Timeout::SECONDS)
            && (!$this->credentials->getValue() || $redis->auth($this->credentials->getValue()))
            && ($this->database === 0 || $redis->select($this->database));
        if (!$ready) {
            throw new \RuntimeException("Cannot connect to Redis at $this->host");
        }
        $redis->setOption(\Redis::OPT_PREFIX, $this->prefix);
        return $redis;
    }
}
