<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Exception\NotSent;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class DropInTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testTheLastResponseComesBackWhole(string $name): void
    {
        $body = json_encode(['error' => ['code' => 'busy', 'message' => str_repeat('long ', 60_000)]]);
        $route = new Route(Route::FAULT, Route::FAULT, ['status' => 502, 'body' => $body]);
        $result = self::adapter($name, retries: 2)->call('GET', $route->url);

        self::assertSame([502, $body], [$result->status, $result->body]);
        self::assertOutcome(['reason' => 'retries_exhausted', 'attempts' => 3, 'status' => 502], $result);
    }

    /** @dataProvider all */
    public function testABodyThatWasLookedAtIsStillThere(string $name): void
    {
        $inTwoParts = ['body' => '{"code":"quota_exceeded",', 'endAfter' => 20, 'tail' => '"a":1}'];
        $route = new Route(['status' => 429] + $inTwoParts);
        $result = self::adapter($name, profile: 'danadresse')->call('GET', $route->url);

        self::assertSame('{"code":"quota_exceeded","a":1}', $result->body);
        self::assertOutcome(['reason' => 'quota_spent', 'code' => 'quota_exceeded', 'attempts' => 1], $result);
    }

    /** @dataProvider all */
    public function testTheTransportsOwnErrorComesBack(string $name): void
    {
        $adapter = self::adapter($name, retries: 1);
        $result = $adapter->call('GET', (new Route(['cut' => true]))->url);

        self::assertInstanceOf($adapter->errorClass, $result->subject);
        self::assertNotInstanceOf(NotSent::class, $result->subject);
        self::assertOutcome(['ok' => false, 'attempts' => 2], $result);
    }

    /** @dataProvider all */
    public function testAnswersWithoutABodyPass(string $name): void
    {
        $adapter = self::adapter($name);
        $head = $adapter->call('HEAD', (new Route(['status' => 503], ['headers' => ['Content-Length' => '9']]))->url);
        $empty = $adapter->call('DELETE', (new Route(['status' => 204]))->url);

        self::assertSame([200, '', 204, ''], [$head->status, $head->body, $empty->status, $empty->body]);
    }

    /** @dataProvider all */
    public function testBytesThatAreNotTextPass(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['X-Note' => 'blåbær']], Route::OK);
        $result = self::adapter($name)->call('POST', $route->url, ['X-Name' => "\xE6\xF8"], "\xFF\0\xFE");

        self::assertSame('done', $result->body);
        self::assertSame([md5("\xFF\0\xFE"), md5("\xFF\0\xFE")], $route->seen('md5'));
    }

    /** @dataProvider direct */
    public function testTheTimeoutEndsWithTheHeaders(string $name): void
    {
        $route = new Route(['body' => 'first ', 'endAfter' => 400, 'tail' => 'last']);

        self::assertSame('first last', self::adapter($name, timeoutMs: 300)->call('GET', $route->url)->body);
    }

    /** @dataProvider direct */
    public function testOneDeadlineCoversAllAttempts(string $name): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => '10']], Route::SILENCE);
        $result = self::adapter($name, deadlineMs: 11_000)->call('GET', $route->url);

        self::assertOutcome(['reason' => 'deadline', 'attempts' => 2], $result);
    }

    /** @dataProvider withSink */
    public function testASuccessThatBreaksOffIsNeverTakenForWhole(string $name): void
    {
        $route = new Route(['body' => 'half', 'headers' => ['Content-Length' => '8'], 'cutBody' => true], Route::OK);
        $result = self::adapter($name)->call('GET', $route->url);

        // A client that hands the body over as it comes cannot start again.
        self::assertContains([$result->body, $result->outcome['ok']], [['done', true], [null, false]]);
    }
}
