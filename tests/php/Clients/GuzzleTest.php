<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use GuzzleHttp\Client;
use GuzzleHttp\Exception\ClientException;
use GuzzleHttp\Exception\RequestException;
use GuzzleHttp\HandlerStack;
use GuzzleHttp\Handler\CurlHandler;
use GuzzleHttp\Handler\CurlMultiHandler;
use GuzzleHttp\Handler\MockHandler;
use GuzzleHttp\Pool;
use GuzzleHttp\Promise\CancellationException;
use GuzzleHttp\Promise\Is;
use GuzzleHttp\Psr7\FnStream;
use GuzzleHttp\Psr7\Response;
use GuzzleHttp\Psr7\Utils;
use Holdoff\Examples\Mock;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Store\MemoryStore;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class GuzzleTest extends ClientTestCase
{
    private Holdoff $holdoff;

    protected function setUp(): void
    {
        $this->holdoff = Holdoff::forTests();
    }

    public function testAPoolGetsThroughALimitWithoutHittingIt(): void
    {
        $mock = new Mock(['limit' => 30, 'window-ms' => 2000, 'grace-ms' => 1000]);
        $this->holdoff = new Holdoff(store: new MemoryStore());
        $client = $this->client();
        $get = fn($n) => fn() => $client->getAsync("$mock->url/v1/account?n=$n", ['auth' => ['k', '']]);
        $results = Pool::batch($client, array_map($get, range(1, 290)), ['concurrency' => 32]);

        self::assertContainsOnlyInstancesOf(Response::class, $results);
        self::assertOutcome(['served' => 290, 'early' => 0, 'repeats' => 0], $counts = $mock->counts());
        self::assertLessThanOrEqual(2, $counts['refused']);
    }

    public function testAPoolOfCreatesMakesNoDuplicate(): void
    {
        $mock = new Mock(['limit' => 1000, 'lose-every' => 10]);
        $client = $this->client();
        $post = fn($n) => fn() => $client->postAsync("$mock->url/v1/lists", ['json' => [$n], 'auth' => ['k', '']]);
        $results = Pool::batch($client, array_map($post, range(1, 140)), ['concurrency' => 32]);

        $processed = array_map(fn($result) => $this->holdoff->outcome($result)['processed'], $results);
        self::assertEquals(['yes' => 126, 'maybe' => 14], array_count_values($processed));
        self::assertOutcome(['served' => 140, 'duplicates' => 0], $mock->counts());
    }

    public static function stacks(): iterable
    {
        yield 'outermost' => [function (Middleware $middleware) {
            ($stack = HandlerStack::create())->unshift($middleware);
            return $stack;
        }];
        yield 'on a blocking handler' => [fn(Middleware $middleware) => self::pushed(new CurlHandler(), $middleware)];
        yield 'on a multi handler' => [fn(Middleware $middleware) => self::pushed(new CurlMultiHandler(), $middleware)];
    }

    /** @dataProvider stacks */
    public function testItWorksAnywhereInAnyStack(\Closure $stack): void
    {
        $client = new Client(['handler' => $stack(new Middleware($this->holdoff))]);
        $route = new Route(Route::FAULT, Route::REFUSAL, ['status' => 404, 'body' => 'not here']);
        $error = self::thrownBy(fn() => $client->get($route->url));

        self::assertInstanceOf(ClientException::class, $error);
        self::assertSame('not here', (string) $error->getResponse()->getBody());
        self::assertOutcome(['reason' => 'rejected', 'attempts' => 3], $this->holdoff->outcome($error));

        $target = (new Route(Route::REFUSAL, Route::OK))->url;
        $create = new Route(['status' => 303, 'headers' => ['Location' => $target]]);
        $client->post($create->url, ['http_errors' => false]);
        self::assertCount(1, $create->seen());
    }

    public function testALoopOfTheUsersOwnMovesHeldCallsOn(): void
    {
        $multi = new CurlMultiHandler();
        $client = new Client(['handler' => Middleware::stack(new Holdoff(store: new MemoryStore()), $multi)]);
        $promise = $client->getAsync((new Route(Route::FAULT, Route::OK))->url);
        for ($ticks = 0; Is::pending($promise) && $ticks < 1000; $ticks++) {
            $multi->tick();
        }

        self::assertTrue(Is::fulfilled($promise));
    }

    public function testAPoolsCallbackCanMakeACall(): void
    {
        $client = $this->client();
        $first = new Route(Route::OK);
        $second = new Route(Route::REFUSAL, Route::OK);
        $bodies = [];
        $fulfilled = function () use ($client, $second, &$bodies) {
            $bodies[] = (string) $client->get($second->url)->getBody();
        };
        $requests = array_fill(0, 20, fn() => $client->getAsync($first->url));
        (new Pool($client, $requests, ['concurrency' => 5, 'fulfilled' => $fulfilled]))->promise()->wait();

        self::assertSame(array_fill(0, 20, 'done'), $bodies);
    }

    public function testFormsAndFilesAreSentAgainWhole(): void
    {
        $multipart = [['name' => 'note', 'contents' => 'text'], ['name' => 'file', 'contents' => fopen(__FILE__, 'r')]];
        foreach ([['multipart' => $multipart], ['form_params' => ['a' => 1]], ['json' => ['a' => 1]]] as $options) {
            $route = new Route(Route::REFUSAL, Route::OK);
            $this->client()->post($route->url, $options);

            [$first, $second] = $route->seen();
            self::assertSame($first['md5'], $second['md5']);
            self::assertGreaterThan(0, $second['bytes']);
        }
    }

    public function testASinkThatIsAPathGetsOnlyTheLastAnswer(): void
    {
        $path = stream_get_meta_data($file = tmpfile())['uri'];
        foreach ([[Route::OK, 'done'], [['status' => 200], '']] as [$answer, $expected]) {
            file_put_contents($path, 'an older download');
            $response = $this->client()->get((new Route(Route::FAULT, $answer))->url, ['sink' => $path]);

            self::assertSame([$expected, $expected], [(string) $response->getBody(), file_get_contents($path)]);
        }
    }

    public function testASinkThatCannotSeekGetsBytesAsTheyCome(): void
    {
        $go = new Route(Route::OK);
        $route = new Route(Route::FAULT, ['body' => 'first', 'endAfter' => $go->has(1), 'tail' => 'last']);
        $pieces = [];
        $write = function (string $bytes) use (&$pieces, $go) {
            $pieces[] = $bytes;
            file_get_contents($go->url);
            return strlen($bytes);
        };
        $sink = FnStream::decorate(Utils::streamFor(''), ['write' => $write, 'isSeekable' => fn() => false]);
        $this->client()->get($route->url, ['sink' => $sink, 'timeout' => 20]);

        self::assertSame(['first', 'last'], $pieces);
    }

    public function testAFullSinkIsAnErrorAndNoRetry(): void
    {
        $route = new Route(Route::OK);
        $sink = FnStream::decorate(Utils::streamFor(''), ['write' => fn() => 0]);

        self::thrownBy(fn() => $this->client()->get($route->url, ['sink' => $sink]));
        self::assertCount(1, $route->seen());
    }

    public function testAStreamedResponseComesBeforeItsEnd(): void
    {
        $route = new Route(Route::FAULT, ['body' => 'data: 1', 'drip' => true]);
        $response = $this->client()->get($route->url, ['stream' => true]);

        self::assertSame('data: 1', $response->getBody()->read(7));
    }

    public function testACallbackThatThrowsEndsItsCallWithoutARetry(): void
    {
        foreach (['on_headers', 'on_stats', 'progress'] as $callback) {
            $route = new Route(Route::FAULT, Route::OK);
            $mine = new \DomainException('mine');
            $client = $this->client();
            $error = self::thrownBy(fn() => $client->get($route->url, [$callback => fn() => throw $mine]));

            self::assertSame($mine, $error instanceof RequestException ? $error->getPrevious() : $error, $callback);
            self::assertSame('done', (string) $client->get((new Route(Route::OK))->url)->getBody());
            self::assertLessThanOrEqual(1, count($route->seen()));
            self::assertSame(0, array_sum(array_column($this->holdoff->limits()['limits'], 'inFlight')));
        }
    }

    public function testAnExceptionThatIsNotKnownIsNotRetried(): void
    {
        $handler = new MockHandler([$mine = new \DomainException(), new Response()]);
        $error = self::thrownBy(fn() => $this->client($handler)->get('/items'));

        self::assertSame($mine, $error);
        self::assertOutcome(['reason' => 'unknown_error', 'attempts' => 1], $this->holdoff->outcome($error));
    }

    public function testAPromiseCanBeCancelledAtEachStage(): void
    {
        $held = ['status' => 429, 'headers' => ['Retry-After' => '100']];
        foreach ([Route::SILENCE, $held, ['drip' => true] + $held, ['drip' => true]] as $step) {
            $this->holdoff = new Holdoff(store: new MemoryStore());
            $client = $this->client();
            $route = new Route($step);
            $promise = $client->getAsync($route->url);
            $other = new Route(['headersAfter' => $route->has(1), 'endAfter' => 50]);
            $client->getAsync($other->url, ['auth' => ['other', '']])->then($promise->cancel(...))->wait();

            self::assertInstanceOf(CancellationException::class, self::thrownBy($promise->wait(...)));
            self::assertTrue($route->isLetGo());
            self::assertCount(1, $route->seen());
        }
    }

    public function testTheOutcomeSurvivesMiddlewareThatChangesTheResponse(): void
    {
        $response = $this->client(new MockHandler([new Response(503), new Response()]))->get('/items');

        self::assertOutcome(['attempts' => 2], $this->holdoff->outcome($response->withHeader('X-Seen', 'yes')));
    }

    public function testAMockedRefusalReachesNoOtherTest(): void
    {
        $spent = new MockHandler([new Response(429, ['Retry-After' => '7200'])]);
        self::thrownBy(fn() => $this->client($spent)->get('https://api.example.com/items'));
        $this->setUp();

        $response = $this->client(new MockHandler([new Response()]))->get('https://api.example.com/items');
        self::assertOutcome(['ok' => true, 'waitedMs' => 0], $this->holdoff->outcome($response));
    }

    private function client(?callable $handler = null): Client
    {
        return new Client(['handler' => Middleware::stack($this->holdoff, $handler)]);
    }

    private static function pushed(callable $handler, Middleware $middleware): HandlerStack
    {
        ($stack = HandlerStack::create($handler))->push($middleware);
        return $stack;
    }
}
