<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Exception\NotSent;
use Holdoff\Internal\Extism\Runtime;
use Holdoff\Internal\Plugin;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class EngineFaultTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testATrapFailsOneCallUnsentAndTheNextIsServed(string $name): void
    {
        $route = new Route(Route::FAULT, Route::FAULT, Route::OK);
        $adapter = self::adapter($name, retries: 1);
        self::trapAtNextStep();
        $failed = $adapter->call('POST', $route->url);

        self::assertInstanceOf(NotSent::class, $failed->subject);
        self::assertOutcome(['reason' => 'engine_fault', 'processed' => 'no'], $failed);
        // The new engine has the same options.
        self::assertOutcome(['reason' => 'retries_exhausted', 'attempts' => 2], $adapter->call('GET', $route->url));
    }

    /** @dataProvider all */
    public function testATrapAfterAnAnswerStillHandsItOver(string $name): void
    {
        $route = new Route(Route::FAULT, Route::OK);
        $result = self::adapter($name, onEvent: self::trapAtNextStep(...))->call('GET', $route->url);

        self::assertSame([503, Route::FAULT['body']], [$result->status, $result->body]);
        self::assertOutcome(['reason' => 'engine_fault', 'attempts' => 1], $result);
    }

    /** @dataProvider concurrent */
    public function testOtherCallsGoOnAndNoneIsSentTwice(string $name): void
    {
        $route = new Route(['headersAfter' => 50] + Route::OK);
        $trapped = false;
        $adapter = self::adapter($name, limit: ['concurrency' => 2], onEvent: function () use (&$trapped) {
            $trapped || self::trapAtNextStep();
            $trapped = true;
        });
        $calls = array_map(fn($n) => $adapter->start('POST', "$route->url?$n"), range(1, 8));

        self::assertSame(array_fill(0, 8, 'done'), array_map(fn($call) => $call[0]()->body, $calls));
        self::assertCount(8, $route->seen());
        self::assertTrue($trapped);
    }

    /** Puts a plugin that traps in the engine's place. */
    private static function trapAtNextStep(): void
    {
        Plugin::instance($trap = __DIR__ . '/Support/trap.wat');
        $engine = dirname(__DIR__, 3) . '/pkg-php/holdoff.wasm';
        (function () use ($trap, $engine) {
            $this->create($trap);
            [$this->plugins[$engine], $this->plugins[$trap]] = [$this->plugins[$trap], $this->plugins[$engine]];
        })->call(Runtime::current());
    }
}
