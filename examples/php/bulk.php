<?php

// Enriches 30,000 addresses from a Guzzle pool, through a rate-limited, flaky mock of DealMachine. Guzzle's own retries
// then do the same job on a mock of their own, and the two mocks say what they saw.

declare(strict_types=1);

use GuzzleHttp\Client;
use GuzzleHttp\HandlerStack;
use GuzzleHttp\Pool;
use Holdoff\Examples\Mock;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Psr\Http\Message\ResponseInterface;

require __DIR__ . '/bootstrap.php';

const MOCK = ['api' => 'dealmachine', 'limit' => 30, 'window-ms' => 2000, 'latency-ms' => 40, 'fault-rate' => 0.03];
const BATCHES = 120;
const BATCH_SIZE = 250;

/** @return Generator<Closure> a request for each batch of made-up addresses */
function requests(Client $client): Generator
{
    foreach (array_chunk(range(1, BATCHES * BATCH_SIZE), BATCH_SIZE) as $numbers) {
        $addresses = array_map(fn(int $number) => ['full_address' => "$number Main St, Austin, TX"], $numbers);
        yield fn() => $client->postAsync('/v1/enrichment/address', ['json' => ['addresses' => $addresses]]);
    }
}

/** @return array<string, int|float> */
function runJob(callable $middleware, ?Closure $onProgress = null): array
{
    $mock = new Mock(MOCK);
    $stack = HandlerStack::create();
    $stack->push($middleware);
    $client = new Client(['handler' => $stack, 'base_uri' => $mock->url, 'headers' => ['Authorization' => 'Bearer k']]);

    $began = microtime(true);
    $done = 0;
    $count = function () use (&$done, $began, $onProgress): void {
        $done++;
        $onProgress?->__invoke($done, microtime(true) - $began);
    };
    (new Pool($client, requests($client), ['concurrency' => 32, 'fulfilled' => $count]))->promise()->wait();

    return ['lost' => BATCHES - $done, 'seconds' => round(microtime(true) - $began, 1)] + $mock->counts();
}

function showProgress(int $done, float $seconds): void
{
    if ($done % 20 === 0) {
        // The first window's calls leave at once, so their speed says nothing about the rest.
        $secondsEach = max($seconds / $done, MOCK['window-ms'] / 1000 / MOCK['limit']);
        printf("%d of %d batches, about %.0f s left\n", $done, BATCHES, (BATCHES - $done) * $secondsEach);
    }
}

// What most code does: up to five retries of a 429 or 5xx, after Retry-After or a second.
$plainRetries = GuzzleHttp\Middleware::retry(
    fn(int $retries, $request, ?ResponseInterface $response) => $retries < 5 && $response?->getStatusCode() >= 429,
    fn(int $retries, ResponseInterface $response) => 1000 * (int) ($response->getHeaderLine('Retry-After') ?: 1),
);

$results = ['holdoff' => runJob(new Middleware(new Holdoff(profile: 'dealmachine')), showProgress(...))];
echo "The same job with plain retries...\n";
$results['plain retries'] = runJob($plainRetries);

printf("\n%-10s %14s %14s\n", '', ...array_keys($results));
foreach (['served', 'lost', 'refused', 'faults', 'early', 'repeats', 'seconds'] as $figure) {
    printf("%-10s %14s %14s\n", $figure, ...array_column($results, $figure));
}
