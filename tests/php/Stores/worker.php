<?php

// The PHP twin of tests/node/stores/support/worker.js: a line of JSON in for each operation, and one out.

declare(strict_types=1);

use GuzzleHttp\Client;
use GuzzleHttp\HandlerStack;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Store\File\Folder;
use Holdoff\Store\File\Lock;
use Holdoff\Store\File\Warnings;
use Holdoff\Store\FileStore;
use Holdoff\Store\RedisStore;

require __DIR__ . '/../../../scripts/autoload.php';

const HOST = '127.0.0.1';

// As frameworks do.
set_error_handler(static function (int $level, string $message, string $file): bool {
    return error_reporting() & $level && str_contains($file, 'pkg-php') ? throw new ErrorException($message) : true;
});

function connectPhpRedis(array $spec): Redis|RedisCluster
{
    if ($spec['cluster'] ?? false) {
        $redis = new RedisCluster(null, [HOST . ":{$spec['port']}"], $spec['timeout'] ?? 0, $spec['timeout'] ?? 0);
    } else {
        $redis = new Redis();
        $redis->connect(HOST, $spec['port']);
        isset($spec['password']) && $redis->auth($spec['password']);
        isset($spec['database']) && $redis->select($spec['database']);
    }
    $redis->setOption(Redis::OPT_PREFIX, $spec['prefix'] ?? '');
    if ($spec['serializer'] ?? false) {
        $redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_PHP);
    }
    return $redis;
}

function connectPredis(array $spec): Predis\Client
{
    $server = ['host' => HOST] + array_intersect_key($spec, array_flip(['port', 'password', 'database']));
    $options = array_intersect_key($spec, ['prefix' => true]) + ['exceptions' => !($spec['serializer'] ?? false)];
    if ($spec['cluster'] ?? false) {
        $everyNode = ['read_write_timeout' => $spec['timeout'] ?? null];
        return new Predis\Client([$server], $options + ['cluster' => 'redis', 'parameters' => $everyNode]);
    }
    return new Predis\Client($server, $options);
}

$spec = json_decode($argv[1], true);
$client = match ($spec['client'] ?? null) {
    'phpredis' => connectPhpRedis($spec),
    'predis' => connectPredis($spec),
    null => null,
};
$store = $client === null ? new FileStore($spec['folder'] ?? null) : new RedisStore($client);
$events = new ArrayObject();
$holdoff = static function () use ($spec, $store, $events): Holdoff {
    static $holdoff;
    return $holdoff ??= new Holdoff(...$spec['options'] ?? [], store: $store, onEvent: $events->append(...));
};

$increment = static function (string $key, int $times) use ($store): void {
    for ($seen = null, $done = 0; $done < $times; $done += (int) $result->swapped) {
        $next = (string) ((int) $seen + 1);
        $result = $store->swap($key, $seen, $next, 60_000);
        $seen = $result->swapped ? $next : $result->value;
    }
};

$operations = [
    'name' => $store->name(...),
    'swap' => $store->swap(...),
    'keys' => $store->keys(...),
    'increment' => $increment,
    'incrementInForks' => static function (string $key, int $times, int $forks) use ($increment): void {
        for ($fork = 0; $fork < $forks; $fork++) {
            if (pcntl_fork() === 0) {
                $increment($key, $times);
                posix_kill(getmypid(), SIGKILL);
            }
        }
        while (pcntl_wait($status) > 0) {
            continue;
        }
    },
    'becomeUser' => static function (int $user, array $groups): void {
        // The new user may not be able to read the checkout.
        foreach (glob(__DIR__ . '/../../../pkg-php/src/Store/{,File/}*.php', GLOB_BRACE) as $file) {
            require_once $file;
        }
        $libc = FFI::cdef('int setgroups(size_t, const char *);');
        $libc->setgroups(count($groups), pack('L*', ...$groups));
        posix_setgid($user);
        posix_setuid($user);
    },
    'dieHoldingLock' => static fn() => Warnings::muffle(
        static fn() => (new Lock(new Folder($spec['folder'])))->hold(static fn() => posix_kill(getmypid(), SIGKILL)),
    ),
    'clientCommand' => static fn(string $method, mixed ...$arguments) => $client->$method(...$arguments),
    'call' => static function (string $url, array $headers, array $options = []) use ($holdoff) {
        $stack = HandlerStack::create();
        $stack->push(new Middleware($holdoff()));
        try {
            $result = (new Client(['handler' => $stack]))->get($url, ['headers' => $headers, 'holdoff' => $options]);
        } catch (GuzzleHttp\Exception\GuzzleException $error) {
            $result = $error;
        }
        return $holdoff()->outcome($result);
    },
    'events' => $events->getArrayCopy(...),
    'limits' => static fn() => $holdoff()->limits(),
    'reset' => static fn() => $holdoff()->reset(),
];

while (($line = fgets(STDIN)) !== false) {
    [$operation, $arguments] = json_decode($line, true);
    try {
        echo json_encode(['result' => $operations[$operation](...$arguments)]), "\n";
    } catch (Throwable $error) {
        echo json_encode(['error' => $error->getMessage()]), "\n";
    }
}
