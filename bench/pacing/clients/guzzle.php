<?php

declare(strict_types=1);

use GuzzleHttp\Client;
use GuzzleHttp\Handler\CurlMultiHandler;
use GuzzleHttp\HandlerStack;
use GuzzleHttp\Pool;
use GuzzleHttp\Promise\PromiseInterface;

/**
 * Gives a function that runs a job in a Guzzle pool.
 *
 * @param ?Closure(object): ?float $retryAt When to return, for the error that a call ended in.
 */
function guzzlePool(callable $middleware, ?Closure $retryAt = null): Closure
{
    $transport = new CurlMultiHandler();
    $stack = HandlerStack::create($transport);
    $stack->push($middleware);
    $client = new Client(['handler' => $stack]);
    $clock = new Client(['handler' => $transport]);

    $get = static function (stdClass $call) use ($client, $retryAt): PromiseInterface {
        $beganAt = nowMs();
        return $client->getAsync($call->url, ['headers' => ['Authorization' => "Bearer $call->key"]])->then(
            static fn () => report($call, $beganAt, true),
            static fn (Throwable $error) => report($call, $beganAt, false, $retryAt?->__invoke($error)),
        );
    };

    return static function (stdClass $job) use ($client, $clock, $get): void {
        $requests = array_map(
            static fn (stdClass $call): Closure => static fn (): PromiseInterface => $call->dueAt > $job->startAt
                ? $clock->getAsync("$job->clockUrl/$call->dueAt")->then(static fn () => $get($call))
                : $get($call),
            $job->calls,
        );
        (new Pool($client, $requests, ['concurrency' => $job->concurrency]))->promise()->wait();
    };
}
