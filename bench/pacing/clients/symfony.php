<?php

declare(strict_types=1);

use Symfony\Component\HttpClient\CurlHttpClient;
use Symfony\Component\HttpClient\RetryableHttpClient;

const POLL_SECONDS = 0.005;

/** Gives a function that runs a job through Symfony's RetryableHttpClient. */
function symfonyPool(int $retries): Closure
{
    $client = new RetryableHttpClient(new CurlHttpClient(maxHostConnections: 1000), maxRetries: $retries);

    return static function (stdClass $job) use ($client): void {
        $waiting = $job->calls;
        $running = [];
        while ($waiting || $running) {
            while ($waiting && count($running) < $job->concurrency && $waiting[0]->dueAt <= nowMs()) {
                $call = array_shift($waiting);
                $options = ['auth_bearer' => $call->key, 'user_data' => [$call, nowMs()]];
                $running[$call->id] = $client->request('GET', $call->url, $options);
            }
            // Polled, since a stream cannot take in new calls while it waits.
            foreach ($client->stream($running, POLL_SECONDS) as $response => $chunk) {
                if ($chunk->isTimeout()) {
                    continue;
                }
                // Reading the status here keeps an error from being thrown.
                $ok = $response->getStatusCode() === 200;
                if ($chunk->isLast()) {
                    [$call, $beganAt] = $response->getInfo('user_data');
                    report($call, $beganAt, $ok);
                    unset($running[$call->id]);
                    break;
                }
            }
            if (!$running) {
                usleep((int) (POLL_SECONDS * 1e6));
            }
        }
    };
}
