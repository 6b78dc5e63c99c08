<?php

// Each client, as a function that takes URLs and gives their statuses.

declare(strict_types=1);

use GuzzleHttp\Client as Guzzle;
use GuzzleHttp\HandlerStack;
use GuzzleHttp\Middleware;
use GuzzleHttp\Pool;
use GuzzleHttp\Psr7\Request;
use Holdoff\Holdoff;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Message\RequestInterface;
use Psr\Http\Message\ResponseInterface;
use Symfony\Component\HttpClient\CurlHttpClient;
use Symfony\Component\HttpClient\Retry\GenericRetryStrategy;
use Symfony\Component\HttpClient\RetryableHttpClient;
use Symfony\Contracts\HttpClient\HttpClientInterface;

const HEADERS = ['Authorization' => 'Bearer sk_4f9a2c7e1b8d3f6a0c5e9b2d'];
/** How many queued calls are in flight at once. */
const CONCURRENCY = 8;
/** About what holdoff waits before its first retry. */
const RETRY_MS = 75;

function openClient(stdClass $job): Closure
{
    $symfony = fn() => new CurlHttpClient(['cafile' => $job->certificate], CONCURRENCY);
    return match ($job->client) {
        'guzzle' => throughGuzzle($job, null),
        'guzzle retries' => throughGuzzle($job, Middleware::retry(
            fn(int $retries, $request, ?ResponseInterface $response) => $response?->getStatusCode() === 502,
            fn() => RETRY_MS,
        )),
        'guzzle holdoff' => throughGuzzle($job, new \Holdoff\Guzzle\Middleware(holdoffFor($job))),
        'symfony' => throughSymfony($job, $symfony()),
        'symfony retries' => throughSymfony(
            $job,
            new RetryableHttpClient($symfony(), new GenericRetryStrategy(delayMs: RETRY_MS)),
        ),
        'symfony holdoff' => throughSymfony($job, new \Holdoff\Symfony\Client($symfony(), holdoffFor($job))),
        'psr18 holdoff' => throughPsr18(holdoffFor($job)),
        'curl' => throughBareCurl($job),
        'curl holdoff' => throughCurlClient($job),
        'steps' => throughSteps(),
        'explain' => throughExplain(holdoffFor($job)),
    };
}

function holdoffFor(stdClass $job): Holdoff
{
    if ($job->store === 'redis') {
        $redis = new Redis();
        $redis->connect('127.0.0.1', $job->redisPort);
    }
    $store = match ($job->store) {
        'default' => null,
        'memory' => new \Holdoff\Store\MemoryStore(),
        'redis' => new \Holdoff\Store\RedisStore($redis),
    };
    return new Holdoff(store: $store, limit: $job->kind === 'queued' ? ['concurrency' => CONCURRENCY] : null);
}

function throughGuzzle(stdClass $job, ?callable $middleware): Closure
{
    $stack = HandlerStack::create();
    if ($middleware !== null) {
        $stack->push($middleware);
    }
    $client = new Guzzle(['handler' => $stack, 'headers' => HEADERS, 'verify' => $job->certificate]);
    return function (array $urls) use ($client, $job): array {
        if (count($urls) === 1) {
            return [$client->request($job->method, $urls[0], ['body' => $job->body])->getStatusCode()];
        }
        $concurrency = $job->kind === 'queued' && $job->client !== 'guzzle holdoff' ? CONCURRENCY : count($urls);
        $results = Pool::batch($client, array_map(fn($url) => new Request('GET', $url), $urls), compact('concurrency'));
        return array_map(fn(ResponseInterface $response) => $response->getStatusCode(), $results);
    };
}

function throughSymfony(stdClass $job, HttpClientInterface $client): Closure
{
    $options = ['headers' => HEADERS, 'body' => $job->body];
    return fn(array $urls): array => array_map(
        fn($response) => $response->getContent() === '' ? 0 : $response->getStatusCode(),
        array_map(fn($url) => $client->request($job->method, $url, $options), $urls),
    );
}

/** Guzzle in disguise, since holdoff would give Guzzle itself the middleware. */
function throughPsr18(Holdoff $holdoff): Closure
{
    $client = new \Holdoff\Psr18\Client(new class (new Guzzle()) implements ClientInterface {
        public function __construct(private readonly Guzzle $guzzle)
        {
        }

        public function sendRequest(RequestInterface $request): ResponseInterface
        {
            return $this->guzzle->sendRequest($request);
        }
    }, $holdoff);
    return fn(array $urls): array => array_map(
        fn($url) => $client->sendRequest(new Request('GET', $url, HEADERS))->getStatusCode(),
        $urls,
    );
}

function throughBareCurl(stdClass $job): Closure
{
    $handle = curl_init();
    curl_setopt_array($handle, [
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_CAINFO => $job->certificate,
        CURLOPT_HTTPHEADER => ['Authorization: ' . HEADERS['Authorization']],
    ] + ($job->body === '' ? [] : [CURLOPT_POSTFIELDS => $job->body]));
    return function (array $urls) use ($handle): array {
        curl_setopt($handle, CURLOPT_URL, $urls[0]);
        curl_exec($handle);
        return [curl_getinfo($handle, CURLINFO_RESPONSE_CODE)];
    };
}

function throughCurlClient(stdClass $job): Closure
{
    $client = new \Holdoff\Curl\Client(holdoffFor($job), HEADERS, [CURLOPT_CAINFO => $job->certificate]);
    return fn(array $urls): array => array_map(
        fn($call) => $call->wait()->status,
        array_map(fn($url) => $client->start($job->method, $url, body: $job->body), $urls),
    );
}

/** What every client pays, whatever the PHP around it does: JSON, Extism and the engine. */
function throughSteps(): Closure
{
    $step = fn(array ...$inputs): array => \Holdoff\Internal\Plugin::instance()->step(
        ['engine' => 'a', 'now' => hrtime(true) / 1e6, 'wall' => (int) (microtime(true) * 1e3), 'inputs' => $inputs],
    );
    $step(['start' => ['shared' => false, 'seed' => 1]]);
    $step(['open' => ['client' => 1, 'options' => new stdClass(), 'context' => 'process']]);
    $call = 1;
    return function (array $urls) use ($step, &$call): array {
        $headers = 'Authorization: ' . HEADERS['Authorization'];
        $call++;
        $step(['begin' => compact('call', 'headers') + ['client' => 1, 'method' => 'GET', 'url' => $urls[0]]]);
        $left = 1_000_000_000 - $call;
        $headers = "x-ratelimit-limit: 1000000000\nx-ratelimit-remaining: $left\nx-ratelimit-reset: 3600";
        [$output] = $step(['answered' => compact('call', 'headers') + ['status' => 200]])['outputs'];
        return [$output['finish']['outcome']['status']];
    };
}

function throughExplain(Holdoff $holdoff): Closure
{
    $response = ['status' => 200, 'headers' => ['X-RateLimit-Limit' => '60', 'X-RateLimit-Remaining' => '41']];
    return fn(array $urls): array => [
        $holdoff->explain(['url' => $urls[0], 'headers' => HEADERS], $response)['remaining'] == 41 ? 200 : 0,
    ];
}
