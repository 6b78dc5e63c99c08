<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Exception\NotSent;
use Holdoff\Holdoff;
use Holdoff\Store\MemoryStore;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class NeverEarlyTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testAStatedWaitIsSatOutInFull(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => '47']], Route::OK);
        $result = self::adapter($name)->call('POST', $route->url, body: 'a=1');

        self::assertOutcome(['ok' => true, 'attempts' => 2], $result);
        self::assertGreaterThanOrEqual(46_900, $result->outcome['waitedMs']);
    }

    /** @dataProvider all */
    public function testTheServerSeesNoRequestInsideItsWait(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After-Ms' => '150']], Route::OK);
        (new Adapter($name, new Holdoff(store: new MemoryStore())))->call('GET', $route->url);

        [$refused, $served] = $route->seen('at');
        self::assertGreaterThanOrEqual(150, $served - $refused);
    }

    /** @dataProvider all */
    public function testAWaitInTheBodyCounts(string $name): void
    {
        $body = '{"error":{"code":"rate_limit_exceeded","details":{"limit_type":"minute","retry_after":40}}}';
        $route = new Route(['status' => 429, 'tail' => $body, 'endAfter' => 20], Route::OK);
        $result = self::adapter($name, profile: 'dealmachine')->call('GET', $route->url);

        self::assertGreaterThanOrEqual(39_000, $result->outcome['waitedMs']);
    }

    /** @dataProvider direct */
    public function testARefusalCountsAlthoughItsBodyBreaksOff(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => '47'], 'cutBody' => true], Route::OK);
        $result = self::adapter($name)->call('GET', $route->url);

        self::assertOutcome(['ok' => true, 'attempts' => 2], $result);
        self::assertGreaterThanOrEqual(46_000, $result->outcome['waitedMs']);
    }

    /** @dataProvider all */
    public function testAWaitTooLongEndsTheCallAndThoseAfterIt(string $name): void
    {
        $route = new Route(Route::SPENT);
        $adapter = self::adapter($name);
        $refused = $adapter->call('GET', $route->url);
        $held = $adapter->call('GET', $route->url);

        self::assertSame([429, 'come back later'], [$refused->status, $refused->body]);
        self::assertEqualsWithDelta((time() + 7200) * 1000, $refused->outcome['retryAt'], 60_000);
        self::assertCount(1, $route->seen());

        self::assertInstanceOf($adapter->errorClass, $held->subject);
        self::assertInstanceOf(NotSent::class, $held->subject);
        self::assertOutcome(['attempts' => 0, 'processed' => 'no', 'retryAt' => $held->subject->retryAt], $held);
        self::assertEqualsWithDelta($refused->outcome['retryAt'], $held->subject->retryAt, 2000);
    }

    /** @dataProvider all */
    public function testAnAbsurdWaitIsNotAShortOne(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => str_repeat('9', 30)]], Route::OK);
        $result = self::adapter($name)->call('GET', $route->url);

        self::assertOutcome(['status' => 429, 'attempts' => 1], $result);
        self::assertIsInt($result->outcome['retryAt']);
    }

    /** @dataProvider all */
    public function testAWaitOfZeroIsNotAStop(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => '0']], Route::OK);

        self::assertSame('done', self::adapter($name)->call('GET', $route->url)->body);
    }
}
