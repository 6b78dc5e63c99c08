<?php

/**
 * Runs one job in a Guzzle pool, sharing through Redis. ../../pacing/worker-process.js is the other end.
 */

declare(strict_types=1);

use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Store\RedisStore;

require __DIR__ . '/../../../scripts/autoload.php';
require __DIR__ . '/../../pacing/clients/guzzle.php';

function nowMs(): float
{
    return microtime(true) * 1000;
}

function report(stdClass $call, float $beganAt, bool $ok): void
{
    echo json_encode(['id' => $call->id, 'beganAt' => $beganAt, 'endedAt' => nowMs(), 'ok' => $ok]), "\n";
}

$redis = new Redis();
$redis->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
$run = guzzlePool(new Middleware(new Holdoff(store: new RedisStore($redis))));
echo "ready\n";

$job = json_decode(stream_get_contents(STDIN), flags: JSON_THROW_ON_ERROR);
usleep((int) max(0, ($job->startAt - nowMs()) * 1000));
$run($job);
