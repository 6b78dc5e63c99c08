<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

use Predis\ClientInterface;
use Predis\Connection\NodeConnectionInterface;
use Predis\Response\ErrorInterface;

/** @internal A Predis client, of one server or several. It reconnects by itself. */
final class Predis implements Connection
{
    private ?NodeConnectionInterface $clusterSeed = null;

    public function __construct(private readonly ClientInterface $client)
    {
    }

    public function run(string $command, string $script, array $arguments): array
    {
        $this->keepClusterReachable();
        $request = $this->client->createCommand($command, [$script, 1, ...$arguments]);
        try {
            /** @var array<mixed>|\Predis\Response\ResponseInterface $reply */
            $reply = self::inTime($this->client, fn(): mixed => $this->client->executeCommand($request));
        } catch (\Predis\Response\ServerException $error) {
            $reply = $error;
        }
        if (\is_array($reply)) {
            return $reply;
        }
        throw new ScriptError($reply instanceof ErrorInterface ? $reply->getMessage() : 'Redis is in a transaction');
    }

    public function masters(): array
    {
        $isCluster = $this->client->getConnection() instanceof \Traversable && $this->client instanceof \Traversable;
        /** @var list<\Predis\Client> $clients */
        $clients = $isCluster ? \iterator_to_array($this->client, false) : [$this->client];
        return \array_map(
            static fn(\Predis\Client $client): \Closure => static fn(string ...$command): mixed =>
                self::inTime($client, static fn() => $client->executeRaw($command)),
            $clients,
        );
    }

    /** A cluster client drops each node that fails, and with none left it would never recover. */
    private function keepClusterReachable(): void
    {
        $nodes = $this->client->getConnection();
        if (!\method_exists($nodes, 'getConnectionBySlot')) {
            return;
        }
        /** @var \Predis\Connection\Aggregate\RedisCluster $nodes Later versions have it in another namespace. */
        if (\count($nodes) > 0) {
            $this->clusterSeed ??= $nodes->getConnectionBySlot(0);
        } elseif ($this->clusterSeed !== null) {
            $nodes->add($this->clusterSeed);
        }
    }

    /** @param \Closure(): mixed $work */
    private static function inTime(ClientInterface $client, \Closure $work): mixed
    {
        $node = $client->getConnection();
        if (!$node instanceof NodeConnectionInterface) {
            // It opens and retries connections out of our sight, so only its own timeouts can bound it.
            return $work();
        }
        /** @var numeric|null $own */
        $own = $node->getParameters()->toArray()['read_write_timeout'] ?? null;
        $set = static function (float $seconds) use ($node): void {
            // Predis 3 wraps the socket in an object, earlier versions do not.
            /** @var resource|object|null $stream */
            $stream = $node->isConnected() ? $node->getResource() : null;
            $parts = \is_object($stream) ? \get_mangled_object_vars($stream) : [$stream];
            /** @var resource $socket */
            foreach (\array_filter($parts, \is_resource(...)) as $socket) {
                \stream_set_timeout($socket, (int) $seconds, (int) (\fmod($seconds, 1) * 1e6));
            }
        };
        return Timeout::bound($own === null ? null : ((float) $own ?: -1.0), $set, $work);
    }
}
