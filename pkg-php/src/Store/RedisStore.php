<?php

declare(strict_types=1);

namespace Holdoff\Store;

use Holdoff\Store\Redis\Connection;
use Holdoff\Store\Redis\PhpRedis;
use Holdoff\Store\Redis\PhpRedisCluster;
use Holdoff\Store\Redis\Predis;
use Holdoff\Store\Redis\ScriptError;

/** Shares what is known of limits through Redis or Valkey, between PHP and Node processes on any machine. */
final class RedisStore implements Store
{
    private const NAMESPACE = 'holdoff:';
    /** ARGV: the next value and its lifetime, then the expected value if there is one. A read has none. */
    private const SWAP = <<<'LUA'
        local value = redis.call('GET', KEYS[1])
        local time = redis.call('TIME')
        local now = time[1] * 1000 + math.floor(time[2] / 1000)
        if ARGV[1] and value == (ARGV[3] or false) then
          redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
          return {1, now}
        end
        return {0, now, value or nil}
        LUA;

    private readonly Connection $connection;
    private readonly string $swapSha;

    /** @param mixed $client A `Redis`, `RedisCluster` or `Predis\Client`. It stays yours, and its prefix applies. */
    public function __construct(#[\SensitiveParameter] mixed $client)
    {
        $this->connection = match (true) {
            $client instanceof \Redis => new PhpRedis($client),
            $client instanceof \RedisCluster => new PhpRedisCluster($client),
            $client instanceof \Predis\ClientInterface => new Predis($client),
            default => throw new \InvalidArgumentException(
                'RedisStore takes a Redis, a RedisCluster or a Predis\Client, but got ' . \get_debug_type($client),
            ),
        };
        $this->swapSha = \sha1(self::SWAP);
    }

    public function name(): string
    {
        return 'redis';
    }

    public function swap(string $key, ?string $expected, ?string $next, int $ttlMs): Swap
    {
        Key::check($key);
        $write = $next === null ? [] : [$next, (string) \max(1, $ttlMs), ...($expected === null ? [] : [$expected])];
        $arguments = [self::NAMESPACE . $key, ...$write];
        try {
            $reply = $this->connection->run('evalsha', $this->swapSha, $arguments);
        } catch (ScriptError $error) {
            if (!\str_starts_with($error->getMessage(), 'NOSCRIPT')) {
                throw $error;
            }
            $reply = $this->connection->run('eval', self::SWAP, $arguments);
        }
        /** @var array{0: int, 1: int, 2?: string} $reply */
        return new Swap($reply[0] === 1, $reply[2] ?? null, $reply[1]);
    }

    public function keys(): array
    {
        // Clients prefix a script's keys, but neither the pattern nor the results of a raw scan.
        $prefix = (string) $this->connection->run('eval', 'return {KEYS[1]}', [self::NAMESPACE])[0];
        $pattern = \addcslashes($prefix, '\\*?[]') . '*';
        $keys = [];
        foreach ($this->connection->masters() as $send) {
            $cursor = '0';
            do {
                /** @var array{string, list<string>}|string|false $page */
                $page = $send('SCAN', $cursor, 'MATCH', $pattern, 'COUNT', '1000');
                [$cursor, $names] = \is_array($page) ? $page : throw new \RuntimeException('Redis refused SCAN');
                foreach ($names as $name) {
                    $keys[] = \substr($name, \strlen($prefix));
                }
            } while ($cursor !== '0');
        }
        return \array_values(\array_filter(\array_unique($keys), Key::isValid(...)));
    }
}
