<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

/** @internal A cluster client of ext-redis. It reconnects by itself, and takes timeouts only in its constructor. */
final class PhpRedisCluster implements Connection
{
    public function __construct(private readonly \RedisCluster $client)
    {
    }

    public function run(string $command, string $script, array $arguments): array
    {
        return PhpRedis::runOn($this->client, $command, $script, $arguments);
    }

    public function masters(): array
    {
        $masters = [];
        foreach ($this->client->_masters() as $node) {
            $masters[] = fn(string ...$command): mixed => $this->client->rawCommand($node, ...$command);
        }
        return $masters;
    }
}
