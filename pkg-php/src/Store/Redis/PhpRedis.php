<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

/**
 * A client of ext-redis. Once it has failed to reconnect it never tries again, and connect() would wipe the
 * application's options, so the store then goes on with a spare connection to the same place.
 *
 * @internal
 */
final class PhpRedis implements Connection
{
    private ?\Redis $spare = null;
    /** Where the client led when it was last seen connected. */
    private ?PhpRedisAddress $address = null;

    public function __construct(private readonly \Redis $client)
    {
    }

    public function run(string $command, string $script, array $arguments): array
    {
        return $this->borrow(static fn(\Redis $redis): array => self::runOn($redis, $command, $script, $arguments));
    }

    public function masters(): array
    {
        $send = fn(string $command, string ...$arguments): mixed =>
            $this->borrow(static fn(\Redis $redis): mixed => $redis->rawCommand($command, ...$arguments));
        return [$send];
    }

    /**
     * @param 'eval'|'evalsha' $command
     * @param list<string> $arguments
     * @return array<mixed>
     */
    public static function runOn(\Redis|\RedisCluster $redis, string $command, string $script, array $arguments): array
    {
        if ($redis->getMode() !== \Redis::ATOMIC) {
            throw new \RuntimeException('The Redis client is in a transaction or a pipeline');
        }
        /** @var array<mixed>|false $reply */
        $reply = $command === 'eval' ? $redis->eval($script, $arguments, 1) : $redis->evalsha($script, $arguments, 1);
        if (\is_array($reply)) {
            return $reply;
        }
        $error = new ScriptError($redis->getLastError() ?? 'Redis gave no answer');
        $redis->clearLastError();
        throw $error;
    }

    /**
     * @template T
     * @param \Closure(\Redis): T $work
     * @return T
     */
    private function borrow(\Closure $work): mixed
    {
        if ($this->spare !== null) {
            return $this->runOrClose($this->spare, $work);
        }
        /** @var float $own */
        $own = $this->client->getOption(\Redis::OPT_READ_TIMEOUT);
        return Timeout::bound(
            $own ?: null,
            function (float $seconds): void {
                $this->client->setOption(\Redis::OPT_READ_TIMEOUT, $seconds);
            },
            fn(): mixed => $this->runOrClose($this->choose(), $work),
        );
    }

    /**
     * @template T
     * @param \Closure(\Redis): T $work
     * @return T
     */
    private function runOrClose(\Redis $redis, \Closure $work): mixed
    {
        try {
            return $work($redis);
        } catch (\RedisException $error) {
            // A script that times out leaves the socket open, and its late reply would answer the next command.
            // The client connects again when it is next used.
            $redis->close();
            $this->spare = null;
            throw $error;
        }
    }

    private function choose(): \Redis
    {
        if ($this->client->isConnected()) {
            $this->address = new PhpRedisAddress($this->client);
            // Before version 6, a client that was closed comes back on database 0, which would harm the application.
            if ($this->address->database === 0 || \version_compare((string) \phpversion('redis'), '6', '>=')) {
                return $this->client;
            }
        }
        return $this->spare = $this->address?->connect() ?? throw new \RuntimeException('Redis is not connected');
    }
}
