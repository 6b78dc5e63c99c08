<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Examples\Mock;
use Holdoff\Holdoff;
use Holdoff\Store\Store;
use Holdoff\Store\Swap;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class NeverTwiceTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testACreateThatMayHaveRunIsNotSentAgain(string $name): void
    {
        foreach ([['cut' => true], ['status' => 500], ['status' => 504]] as $failure) {
            $route = new Route($failure, Route::OK);
            $result = self::adapter($name)->call('POST', $route->url, body: 'a=1');

            self::assertOutcome(['reason' => 'unsafe_to_repeat', 'processed' => 'maybe', 'attempts' => 1], $result);
            self::assertCount(1, $route->seen());
        }
    }

    /** @dataProvider direct */
    public function testCurlDoesNotSendAgainWhenAReusedConnectionDies(string $name): void
    {
        $adapter = self::adapter($name);
        $large = str_repeat('a', 2 << 20);
        // A body that libcurl cannot rewind would not stop it when the connection dies before that body.
        foreach ([['', 'cut'], ['a=1', 'cut'], ['a=1', 'cutUnread'], [$large, 'cut']] as [$body, $ending]) {
            $route = new Route(Route::OK, [$ending => true], Route::OK);
            $adapter->call('GET', $route->url);
            $result = $adapter->call('POST', $route->url, body: $body);

            self::assertOutcome(['ok' => false, 'processed' => 'maybe'], $result);
            self::assertSame(['GET', 'POST'], $route->seen('method'));
        }
    }

    /** @dataProvider all */
    public function testCreatesWithEveryTenthAnswerLostMakeNoDuplicate(string $name): void
    {
        $mock = new Mock(['limit' => 1000, 'lose-every' => 10]);
        $adapter = self::adapter($name, profile: 'dealmachine');
        $headers = ['Authorization' => 'Bearer k', 'Content-Type' => 'application/json'];
        $processed = array_map(
            fn($n) => $adapter->call('POST', "$mock->url/v1/lists", $headers, "{\"name\":$n}")->outcome['processed'],
            range(1, 140),
        );

        self::assertEquals(['yes' => 126, 'maybe' => 14], array_count_values($processed));
        self::assertOutcome(['served' => 140, 'duplicates' => 0], $mock->counts());
    }

    /** @dataProvider all */
    public function testAKeyOrTheCallersWordAllowsARepeat(string $name): void
    {
        foreach ([['headers' => ['Idempotency-Key' => 'k1']], ['holdoff' => ['safe' => true]]] as $arguments) {
            $route = new Route(['cut' => true], Route::FAULT, Route::OK);
            $result = self::adapter($name)->call('POST', $route->url, ...$arguments, body: 'a=1');

            self::assertOutcome(['ok' => true, 'attempts' => 3], $result);
        }
    }

    public static function seeingConnections(): array
    {
        // Guzzle's stream handler has one error for a connection that was refused and one that broke.
        return self::cases(array_diff(Adapter::DIRECT, ['guzzle stream']));
    }

    /** @dataProvider seeingConnections */
    public function testACreateThatFoundNoConnectionIsSentAgain(string $name): void
    {
        $adapter = self::adapter($name, retries: 2);
        $result = $adapter->call('POST', Route::refusingUrl(), body: 'a=1');

        self::assertInstanceOf($adapter->errorClass, $result->subject);
        self::assertOutcome(['attempts' => 3, 'processed' => 'no'], $result);
    }

    public static function followingRedirects(): array
    {
        return self::cases(array_diff(Adapter::DIRECT, ['psr18 guzzle']));
    }

    /** @dataProvider followingRedirects */
    public function testACreateIsNotSentAgainWhenItsRedirectFails(string $name): void
    {
        foreach ([Route::refusingUrl(), (new Route(Route::REFUSAL))->url] as $target) {
            $route = new Route(['status' => 303, 'headers' => ['Location' => $target]]);
            $result = self::adapter($name)->call('POST', "$route->url?follow", body: 'a=1');

            self::assertCount(1, $route->seen());
            self::assertOutcome(['ok' => false, 'processed' => 'maybe'], $result);
        }
    }

    /** @dataProvider followingRedirects */
    public function testARedirectThatAsksForTheBodyGetsIt(string $name): void
    {
        $target = new Route(Route::OK);
        $route = new Route(['status' => 307, 'headers' => ['Location' => $target->url]]);

        self::assertSame('done', self::adapter($name)->call('POST', "$route->url?follow", body: 'a=1')->body);
        self::assertSame([md5('a=1')], $target->seen('md5'));
    }

    /** @dataProvider direct */
    public function testATimeoutRepeatsAReadAndNotACreate(string $name): void
    {
        $adapter = self::adapter($name, timeoutMs: 300);
        $created = $adapter->call('POST', ($route = new Route(Route::SILENCE))->url, body: 'a=1');

        self::assertInstanceOf($adapter->errorClass, $created->subject);
        self::assertOutcome(['processed' => 'maybe', 'attempts' => 1], $created);
        self::assertTrue($route->isLetGo());
        self::assertSame('done', $adapter->call('GET', (new Route(Route::SILENCE, Route::OK))->url)->body);
    }

    public function testACallThatTheEngineSentWhileItsSwapWasUnderWayIsNotSentAgainAfterIt(): void
    {
        $store = new class implements Store {
            public ?\Closure $duringNextWrite = null;

            public function name(): string
            {
                return 'busy';
            }

            public function swap(string $key, ?string $expected, ?string $next, int $ttlMs): Swap
            {
                if ($next !== null && $work = $this->duringNextWrite) {
                    $this->duringNextWrite = null;
                    $work();
                }
                return new Swap($next !== null, null, (int) (microtime(true) * 1e3));
            }

            public function keys(): array
            {
                return [];
            }
        };
        $adapter = new Adapter('curl', new Holdoff(store: $store));
        $release = new Route(Route::OK);
        $route = new Route(['headersAfter' => $release->has(1)] + Route::OK);
        // As a signal handler might. The engine gives up on the swap, and sends both calls.
        $store->duringNextWrite = fn() => $adapter->call('GET', (new Route(Route::OK))->url);

        [$created] = $adapter->start('POST', $route->url, body: 'a=1');
        $adapter->call('GET', $release->url);

        self::assertSame('done', $created()->body);
        self::assertCount(1, $route->seen());
    }
}
