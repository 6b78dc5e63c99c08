<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Holdoff;
use Holdoff\Store\MemoryStore;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class CancellationTest extends ClientTestCase
{
    /** @dataProvider concurrent */
    public function testACallThatIsCancelledAtOnceIsNeverSent(string $name): void
    {
        $route = new Route(Route::OK);
        $adapter = self::adapter($name);
        [$wait, $cancel] = $adapter->start('POST', $route->url);
        $cancel();
        $adapter->call('GET', $route->url);

        self::assertInstanceOf(\Throwable::class, $wait()->subject);
        self::assertSame(['GET'], $route->seen('method'));
    }

    public static function stages(): iterable
    {
        $stages = [
            'sent' => Route::SILENCE,
            'reading an error' => ['status' => 429, 'drip' => true, 'headers' => ['Retry-After' => '100']],
            'held' => ['status' => 429, 'headers' => ['Retry-After' => '100']],
            'reading a success' => ['drip' => true],
        ];
        foreach (['curl', 'symfony curl'] as $name) {
            foreach ($stages as $stage => $step) {
                yield "$name, $stage" => [$name, $step];
            }
        }
    }

    /** @dataProvider stages */
    public function testCancellingEndsTheCallAndFreesItsPlace(string $name, array $step): void
    {
        $route = new Route($step);
        $other = new Route(['headersAfter' => $route->has(1), 'endAfter' => 50]);
        $adapter = new Adapter($name, new Holdoff(store: new MemoryStore()));
        [$wait, $cancel] = $adapter->start('GET', $route->url);
        $adapter->call('GET', $other->url, ['Authorization' => 'Bearer other']);
        $cancel();

        self::assertInstanceOf($adapter->errorClass, $wait()->subject);
        self::assertTrue($route->isLetGo());
        self::assertCount(1, $route->seen());
        foreach ($adapter->holdoff->limits()['limits'] as $limit) {
            self::assertOutcome(['inFlight' => 0, 'waiting' => 0], $limit);
        }
    }

    /** @dataProvider all */
    public function testAnExceptionFromASignalHandlerEndsAWaitForGood(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => '100']]);
        $holdoff = new Holdoff(store: new MemoryStore(), onEvent: function () use (&$signaller) {
            $signaller ??= proc_open('sleep 0.2; kill -ALRM ' . getmypid(), [], $pipes);
        });
        $wereAsync = pcntl_async_signals(true);
        pcntl_signal(SIGALRM, fn() => throw new \OverflowException('Out of time'));
        try {
            $result = (new Adapter($name, $holdoff))->call('GET', $route->url);
        } finally {
            pcntl_signal(SIGALRM, SIG_DFL);
            pcntl_async_signals($wereAsync);
        }

        self::assertInstanceOf(\OverflowException::class, $result->subject);
        self::assertSame(0, array_sum(array_column($holdoff->limits()['limits'], 'waiting')));
    }
}
