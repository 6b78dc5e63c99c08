<?php

// phpcs:ignoreFile -- The class and its method names are ext-redis's.

declare(strict_types=1);

/**
 * For the type checker only, which does not know this class of ext-redis.
 *
 * @method int getMode()
 * @method mixed eval(string $script, list<string> $arguments, int $keys)
 * @method mixed evalsha(string $sha, list<string> $arguments, int $keys)
 * @method string|null getLastError()
 * @method bool clearLastError()
 * @method list<array{string, int}> _masters()
 * @method mixed rawCommand(array{string, int} $node, string ...$command)
 */
class RedisCluster
{
    public function __call(string $name, array $arguments): mixed
    {
    }
}
