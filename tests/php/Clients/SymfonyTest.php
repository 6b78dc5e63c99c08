<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Holdoff;
use Holdoff\Store\MemoryStore;
use Holdoff\Symfony\Client;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;
use Symfony\Component\HttpClient\Chunk\ServerSentEvent;
use Symfony\Component\HttpClient\CurlHttpClient;
use Symfony\Component\HttpClient\EventSourceHttpClient;
use Symfony\Component\HttpClient\Exception\ClientException;
use Symfony\Component\HttpClient\Exception\JsonException;
use Symfony\Component\HttpClient\Exception\TimeoutException;
use Symfony\Component\HttpClient\Exception\TransportException;
use Symfony\Component\HttpClient\MockHttpClient;
use Symfony\Component\HttpClient\Response\MockResponse;
use Symfony\Component\HttpClient\ScopingHttpClient;
use Symfony\Component\HttpClient\TraceableHttpClient;

final class SymfonyTest extends ClientTestCase
{
    private Holdoff $holdoff;
    private Client $client;

    protected function setUp(): void
    {
        $this->holdoff = Holdoff::forTests();
        $this->client = new Client(new CurlHttpClient(), $this->holdoff);
    }

    public function testARequestWaitsForNothing(): void
    {
        $route = new Route(Route::REFUSAL, Route::OK);
        $response = $this->client->request('GET', $route->url, ['user_data' => 7]);

        self::assertOutcome(['http_code' => 0, 'url' => $route->url, 'user_data' => 7], $response->getInfo());
        self::assertSame([], $route->seen());
        self::assertSame(['done', 'done'], [$response->getContent(), $response->getContent()]);
        self::assertOutcome(['http_code' => 200, 'user_data' => 7], $response->getInfo());
    }

    public function testAStreamShowsOnlyTheAnswersThatAreKeptAsTheyCome(): void
    {
        $quick = new Route(Route::FAULT, Route::OK);
        $go = new Route(Route::OK);
        $slow = new Route(['headersAfter' => $go->has(1), 'body' => 'late']);
        $responses = array_map(fn($route) => $this->client->request('GET', $route->url), [$slow, $quick]);
        $seen = [];
        foreach ($this->client->stream($responses) as $response => $chunk) {
            $seen[] = $chunk->isFirst() ? $response->getStatusCode() : $chunk->getContent();
            if ($chunk->isLast()) {
                file_get_contents($go->url);
            }
        }

        self::assertSame([200, 'done', '', 200, 'late', ''], $seen);
    }

    public function testAFastDownloadStarvesNoOtherResponse(): void
    {
        $endless = $this->client->request('GET', (new Route(['bytes' => 2 ** 50]))->url, ['buffer' => false]);
        $other = $this->client->request('GET', (new Route(['headersAfter' => 50] + Route::FAULT, Route::OK))->url);
        memory_reset_peak_usage();
        $before = memory_get_usage();
        foreach ($this->client->stream([$endless, $other]) as $response => $chunk) {
            if ($chunk->isLast()) {
                break;
            }
        }

        self::assertSame($other, $response);
        self::assertLessThan(24 << 20, memory_get_peak_usage() - $before);
    }

    public function testAStreamsOwnTimeoutIsReportedWhileACallIsHeld(): void
    {
        $client = new Client(new CurlHttpClient(), new Holdoff(store: new MemoryStore()));
        foreach ([0.0, 0.01] as $timeout) {
            $route = new Route(['status' => 429, 'headers' => ['Retry-After-Ms' => '200']], Route::OK);
            $response = $client->request('GET', $route->url);
            $timeouts = 0;
            do {
                foreach ($client->stream($response, $timeout) as $chunk) {
                    $timeouts += (int) $chunk->isTimeout();
                }
            } while ($chunk->isTimeout());

            self::assertGreaterThan(0, $timeouts);
            self::assertSame('done', $response->getContent());
        }
    }

    public function testTheIdleTimeoutDoesNotRunWhileACallIsHeld(): void
    {
        $client = new Client(new CurlHttpClient(['timeout' => 0.3]), new Holdoff(store: new MemoryStore()));
        $route = new Route(['status' => 429, 'headers' => ['Retry-After-Ms' => '500']], Route::OK);

        self::assertSame('done', $client->request('GET', $route->url)->getContent());
    }

    public function testTheIdleTimeoutStillEndsASilentAttemptAndInterruptsASilentBody(): void
    {
        $go = new Route(Route::OK);
        $route = new Route(Route::SILENCE, ['body' => 'first ', 'endAfter' => $go->has(1), 'tail' => 'last']);
        $response = $this->client->request('GET', $route->url, ['timeout' => 0.4, 'buffer' => true]);

        self::assertSame(200, $response->getStatusCode());
        self::assertInstanceOf(TimeoutException::class, self::thrownBy($response->getContent(...)));
        file_get_contents($go->url);
        self::assertSame('first last', $response->getContent());
    }

    public function testWaitingForAConnectionIsNoTimeout(): void
    {
        $client = new Client(new CurlHttpClient(['timeout' => 1], 1), Holdoff::forTests(timeoutMs: 1000));
        $route = new Route(['headersAfter' => 80] + Route::OK);
        $responses = array_map(fn() => $client->request('POST', $route->url), range(1, 15));

        self::assertSame(array_fill(0, 15, 'done'), array_map(fn($r) => $r->getContent(), array_reverse($responses)));
    }

    public function testAnAnswerThatWaitedUnreadIsNoTimeout(): void
    {
        $client = new Client(new CurlHttpClient(), Holdoff::forTests(timeoutMs: 500));
        $go = new Route(Route::OK);
        $route = new Route(['headersAfter' => $go->has(1)] + Route::OK);
        $responses = array_map(fn() => $client->request('POST', $route->url), range(1, 3));
        $client->request('GET', (new Route(['headersAfter' => $route->has(3)]))->url)->getContent();
        file_get_contents($go->url);
        usleep(600_000);

        self::assertSame(['done', 'done', 'done'], array_map(fn($response) => $response->getContent(), $responses));
    }

    public function testAsManyRunAtOnceAsTheWrappedClientAllows(): void
    {
        $client = new Client(new CurlHttpClient([], 100), $this->holdoff);
        $last = new Route(Route::OK);
        $first = new Route(['headersAfter' => $last->has(1)] + Route::OK);
        $responses = array_map(fn($to) => $client->request('GET', $to->url), [...array_fill(0, 99, $first), $last]);

        self::assertSame(array_fill(0, 100, 'done'), array_map(fn($response) => $response->getContent(), $responses));
        self::assertCount(99, $first->seen());
    }

    public function testAStreamGoesOnWhenItsResponsesAreReadOrCancelledInsideIt(): void
    {
        $read = $this->client->request('GET', (new Route(['headersAfter' => 100] + Route::OK))->url);
        $cancelled = $this->client->request('GET', (new Route(['drip' => true]))->url);
        foreach ($this->client->stream([$read, $cancelled]) as $response => $chunk) {
            if ($response === $cancelled) {
                $cancelled->cancel();
                $body = $read->getContent();
            }
        }

        self::assertSame('done', $body);
    }

    public function testAResponseThatNobodyReadsIsStillSentAndChecked(): void
    {
        $route = new Route(Route::REFUSAL, ['status' => 404, 'body' => 'not here']);
        $error = self::thrownBy(function () use ($route) {
            $this->client->request('POST', $route->url);
        });

        self::assertInstanceOf(ClientException::class, $error);
        self::assertSame('not here', $error->getResponse()->getContent(false));
        self::assertOutcome(['attempts' => 2, 'status' => 404], $this->holdoff->outcome($error));
    }

    public function testAStreamThrowsWhatTheCallerDidNotLookAt(): void
    {
        $failures = [ClientException::class => ['status' => 404], TransportException::class => ['cut' => true]];
        foreach ($failures as $class => $step) {
            $response = $this->client->request('POST', (new Route($step))->url);
            $error = self::thrownBy(fn() => iterator_count($this->client->stream($response)));

            self::assertInstanceOf($class, $error);
            self::assertOutcome(['ok' => false], $this->holdoff->outcome($error));
        }
    }

    public function testTheHostAndKeyOfAScopedClientAreSeen(): void
    {
        $mock = new MockHttpClient(fn() => new MockResponse('', ['http_code' => 429, 'response_headers' => [
            'Retry-After' => '7200',
        ]]));
        $status = function (string $base, array $options) use ($mock) {
            $scoped = new TraceableHttpClient(ScopingHttpClient::forBaseUri($mock, $base, $options));
            return $this->holdoff->outcome((new Client($scoped, $this->holdoff))->request('GET', 'items'))['status'];
        };

        self::assertSame([429, 429, 429, 429, 429, null], [
            $status('https://a.example/', ['auth_bearer' => 'one']),
            $status('https://b.example/', ['auth_bearer' => 'one']),
            $status('https://a.example/', ['auth_bearer' => 'two']),
            $status('https://a.example/', ['query' => ['api_key' => 'three']]),
            $status('https://a.example/', ['query' => ['api_key' => 'four']]),
            $status('https://a.example/', ['headers' => ['Authorization: Bearer one']]),
        ]);
    }

    public function testDefaultsCanBeAdded(): void
    {
        $route = new Route(Route::FAULT);
        $client = $this->client->withOptions(['base_uri' => "$route->url/", 'holdoff' => ['retries' => 1]]);

        self::assertSame(503, $client->request('GET', 'items', ['query' => ['a' => 1]])->getStatusCode());
        self::assertCount(2, preg_grep('{/items\?a=1$}', $route->seen('url')));
    }

    public function testFormsAndJsonAreSentAgainButACallbackIsNot(): void
    {
        $cases = [[2, ['body' => ['a' => 1]]], [2, ['json' => [1]]], [1, ['body' => fn() => yield 'a=1']]];
        foreach ($cases as [$count, $options]) {
            $route = new Route(Route::REFUSAL, Route::OK);
            $this->client->request('POST', $route->url, $options)->getStatusCode();

            self::assertSame(array_fill(0, $count, 3), $route->seen('bytes'));
        }
    }

    public function testACallbackThatThrowsEndsItsCallWithoutARetry(): void
    {
        $fail = fn() => throw new \DomainException('mine');
        $failLater = fn(int $bytes) => $bytes > 0 && $fail();
        foreach ([['on_progress' => $fail], ['on_progress' => $failLater], ['buffer' => $fail]] as $options) {
            $route = new Route(['drip' => true]);
            $error = self::thrownBy(fn() => $this->client->request('GET', $route->url, $options)->getContent());

            self::assertInstanceOf(TransportException::class, $error);
            self::assertSame('mine', $error->getMessage());
            self::assertLessThanOrEqual(1, count($route->seen()));
        }
    }

    public function testContentThatIsNotBufferedCanBeReadOnce(): void
    {
        $response = $this->client->request('GET', (new Route(['body' => '{"a":1}']))->url, ['buffer' => false]);

        self::assertSame(['a' => 1], $response->toArray());
        self::assertInstanceOf(TransportException::class, self::thrownBy($response->getContent(...)));
    }

    public function testABodyThatIsNotJsonIsRefusedAsInSymfony(): void
    {
        foreach (['', 'done', '7'] as $body) {
            $response = $this->client->request('GET', (new Route(['body' => $body]))->url);

            self::assertInstanceOf(JsonException::class, self::thrownBy($response->toArray(...)));
        }
    }

    public function testAResponseCanBeReadAsAStreamThatSeeks(): void
    {
        $route = new Route(Route::FAULT, Route::OK);
        $stream = $this->client->request('GET', $route->url, ['buffer' => true])->toStream();

        self::assertSame(['done', 'one'], [stream_get_contents($stream), stream_get_contents($stream, null, 1)]);
    }

    public function testDecoratorsWorkAboveIt(): void
    {
        $events = ['headers' => ['Content-Type' => 'text/event-stream'], 'body' => "data: one\n\n", 'drip' => true];
        $client = new EventSourceHttpClient($this->client);
        $source = $client->connect((new Route(Route::REFUSAL, $events))->url);
        foreach ($client->stream($source) as $chunk) {
            if ($chunk instanceof ServerSentEvent) {
                break;
            }
        }

        self::assertSame('one', $chunk->getData());
        self::assertOutcome(['attempts' => 2], $this->holdoff->outcome($source));
    }
}
