<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use GuzzleHttp\Client;
use GuzzleHttp\Promise\Create;
use GuzzleHttp\Psr7\Response;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class MemoryTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testCallsLeaveNothingBehind(string $name): void
    {
        $adapter = self::adapter($name);
        $route = new Route(...array_merge(...array_fill(0, 30, [Route::REFUSAL, ...array_fill(0, 9, Route::OK)])));

        self::assertLessThan(16_000, self::growth(100, fn(int $n) => $adapter->call('GET', "$route->url/$n")));
    }

    public function testDistinctHostsKeysAndPathsLeaveNothingBehind(): void
    {
        $handler = fn() => Create::promiseFor(new Response(200, ['X-RateLimit-Remaining' => '9']));
        $client = new Client(['handler' => Middleware::stack(Holdoff::forTests(), $handler)]);
        $call = fn(int $n) => $client->get("https://host$n.example/path$n", ['headers' => ['X-Api-Key' => "key$n"]]);

        self::assertLessThan(16_000, self::growth(5000, $call));
    }

    public function testObjectsThatAreLetGoLeaveNothingBehind(): void
    {
        self::assertLessThan(16_000, self::growth(1000, fn() => new Holdoff()));
        self::assertLessThan(16_000, self::growth(1000, fn() => new Adapter('guzzle', Holdoff::forTests())));
    }

    /** In bytes of PHP's heap, over a second round of work. */
    private static function growth(int $times, \Closure $work): int
    {
        $sizes = [];
        foreach ([0, $times] as $first) {
            for ($n = $first; $n < $first + $times; $n++) {
                $work($n);
            }
            gc_collect_cycles();
            $sizes[] = memory_get_usage();
        }
        return $sizes[1] - $sizes[0];
    }
}
