<?php

/**
 * Runs one job with one PHP client. ../worker-process.js is the other end.
 */

declare(strict_types=1);

use GuzzleHttp\Middleware;
use GuzzleHttp\RetryMiddleware;
use Holdoff\Holdoff;
use Psr\Http\Message\ResponseInterface;

require __DIR__ . '/../../../scripts/autoload.php';
require __DIR__ . '/guzzle.php';
require __DIR__ . '/symfony.php';

const RETRIES = 10;

function nowMs(): float
{
    return microtime(true) * 1000;
}

function report(stdClass $call, float $beganAt, bool $ok, ?float $retryAt = null): void
{
    $ending = ['id' => $call->id, 'beganAt' => $beganAt, 'endedAt' => nowMs(), 'ok' => $ok, 'retryAt' => $retryAt];
    echo json_encode($ending), "\n";
}

/** Guzzle leaves the policy to its user. This one obeys Retry-After, and else takes Guzzle's backoff. */
function guzzleRetries(): callable
{
    return Middleware::retry(
        static fn (int $retries, mixed $request, ?ResponseInterface $response): bool
            => $retries < RETRIES && ($response?->getStatusCode() ?? 500) >= 429,
        static fn (int $retries, ?ResponseInterface $response): int
            => 1000 * (int) $response?->getHeaderLine('Retry-After') ?: RetryMiddleware::exponentialDelay($retries),
    );
}

function holdoffPool(): Closure
{
    $holdoff = new Holdoff();
    return guzzlePool(
        new \Holdoff\Guzzle\Middleware($holdoff),
        static fn (object $result): ?float => $holdoff->outcome($result)['retryAt'] ?? null,
    );
}

$run = match ($argv[1]) {
    'holdoff-guzzle' => holdoffPool(),
    'guzzle' => guzzlePool(guzzleRetries()),
    'guzzle-bare' => guzzlePool(static fn (callable $handler): callable => $handler),
    'symfony' => symfonyPool(RETRIES),
};
echo "ready\n";

$job = json_decode(stream_get_contents(STDIN), flags: JSON_THROW_ON_ERROR);
usleep((int) max(0, ($job->startAt - nowMs()) * 1000));
$run($job);
