<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Holdoff;
use Holdoff\Store\FileStore;
use Holdoff\Store\MemoryStore;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class NeverInTheWayTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testOneSpentKeyDoesNotHoldAnother(string $name): void
    {
        $route = new Route(Route::SPENT, Route::OK);
        $adapter = self::adapter($name);
        $adapter->call('GET', $route->url, ['Authorization' => 'Bearer first']);

        self::assertSame(200, $adapter->call('GET', $route->url, ['Authorization' => 'Bearer second'])->status);
    }

    /** @dataProvider direct */
    public function testAKeyAmongAClientsDefaultsIsSeen(string $name): void
    {
        $route = new Route(Route::SPENT, Route::OK);
        $holdoff = Holdoff::forTests();
        $call = fn($key) => (new Adapter($name, $holdoff, ['Authorization' => $key]))->call('GET', $route->url);

        self::assertSame([429, 200, null], [$call('first')->status, $call('second')->status, $call('first')->status]);
    }

    /** @dataProvider concurrent */
    public function testAHeldCallLeavesWhileAnotherTransferRuns(string $name): void
    {
        // The slow answer comes only when the held call has been sent again.
        $held = new Route(['status' => 429, 'headers' => ['Retry-After-Ms' => '100']], Route::OK);
        $slow = new Route(['headersAfter' => $held->has(2)] + Route::OK);
        $adapter = new Adapter($name, new Holdoff(store: new MemoryStore(), deadlineMs: 20_000));
        [$waitForSlow] = $adapter->start('GET', $slow->url, ['Authorization' => 'Bearer other']);
        [$waitForHeld] = $adapter->start('GET', $held->url);

        self::assertOutcome(['ok' => true, 'attempts' => 1], $waitForSlow());
        self::assertOutcome(['ok' => true, 'attempts' => 2], $waitForHeld());
    }

    /** @dataProvider concurrent */
    public function testOtherTransfersRunWhileACallIsHeld(string $name): void
    {
        $held = new Route(['status' => 429, 'headers' => ['Retry-After' => '100']]);
        $other = new Route(['headersAfter' => $held->has(1), 'endAfter' => 100, 'tail' => 'done']);
        $adapter = new Adapter($name, new Holdoff(store: new MemoryStore()));
        [, $cancelHeld] = $adapter->start('GET', $held->url);
        $result = $adapter->start('GET', $other->url, ['Authorization' => 'Bearer other'])[0]();
        $cancelHeld();

        self::assertSame('done', $result->body);
        self::assertCount(1, $held->seen());
    }

    /** @dataProvider concurrent */
    public function testCallsRunTogether(string $name): void
    {
        $last = new Route(Route::OK);
        $first = new Route(['headersAfter' => $last->has(1)] + Route::OK);
        $adapter = self::adapter($name, deadlineMs: 20_000);
        $calls = array_map(fn($route) => $adapter->start('GET', $route->url), [...array_fill(0, 30, $first), $last]);

        self::assertSame(array_fill(0, 31, 'done'), array_map(fn($call) => $call[0]()->body, $calls));
    }

    /** @dataProvider all */
    public function testCallsGoOnWhenTheStoreCannotBeUsed(string $name): void
    {
        $events = [];
        $holdoff = new Holdoff(store: new FileStore(__FILE__ . '/folder'), onEvent: function ($event) use (&$events) {
            $events[] = $event['type'];
        });

        self::assertSame('done', (new Adapter($name, $holdoff))->call('GET', (new Route(Route::OK))->url)->body);
        self::assertSame([], array_diff($events, ['store']));
    }
}
