<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Curl\Client;
use Holdoff\Curl\TransferException;
use Holdoff\Holdoff;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class CurlTest extends ClientTestCase
{
    public function testJsonGoesOutAndComesBack(): void
    {
        $route = new Route(['headers' => ['X-Page' => ['1', '2']], 'body' => '{"id":12345678901234567890}']);
        $client = new Client(Holdoff::forTests(), headers: ['X-Key: default', 'X-Other' => 'kept']);
        $response = $client->request('patch', $route->url, ['x-key' => 'own'], json: ['a' => 1.0]);

        self::assertSame(['id' => '12345678901234567890'], $response->json());
        self::assertSame('1, 2', $response->header('x-page'));
        [$seen] = $route->seen();
        self::assertOutcome(['method' => 'PATCH', 'md5' => md5('{"a":1.0}')], $seen);
        $headers = ['content-type' => 'application/json', 'x-key' => 'own', 'x-other' => 'kept'];
        self::assertOutcome($headers, $seen['headers']);
    }

    public function testCreatesWithAKeyShareAConnection(): void
    {
        $route = new Route(Route::OK);
        $client = new Client(Holdoff::forTests());
        array_map(fn() => $client->request('POST', $route->url, ['Idempotency-Key' => 'k'], 'a=1'), range(1, 3));

        self::assertCount(1, array_unique($route->seen('port')));
    }

    public function testAStreamIsSentFromWhereItStands(): void
    {
        fwrite($body = tmpfile(), 'skip this');
        fseek($body, 5);
        $route = new Route(Route::FAULT, Route::OK);
        (new Client(Holdoff::forTests()))->request('PUT', $route->url, body: $body);

        self::assertSame([md5('this'), md5('this')], $route->seen('md5'));
    }

    public function testASinkThatTakesNothingIsAnError(): void
    {
        $this->expectException(TransferException::class);
        (new Client(Holdoff::forTests()))->request('GET', (new Route(Route::OK))->url, sink: fopen(__FILE__, 'r'));
    }

    public function testACallThatIsLetGoIsNotSentLater(): void
    {
        $route = new Route(Route::OK);
        $client = new Client(Holdoff::forTests());
        $client->start('POST', $route->url);
        $client->request('GET', $route->url);

        self::assertSame(['GET'], $route->seen('method'));
    }

    public static function mistakes(): iterable
    {
        yield ['line break', ['headers' => ['X-A' => "1\r\nX-B: 2"]]];
        yield ['string or a stream', ['body' => ['a' => 1]]];
        yield ['not both', ['body' => 'a', 'json' => 1]];
        yield ['sink', ['sink' => 'a path']];
        yield ['"body"', ['curl' => [CURLOPT_POSTFIELDS => 'a=1']]];
    }

    /** @dataProvider mistakes */
    public function testAMistakeIsRefusedByName(string $message, array $arguments): void
    {
        $this->expectExceptionObject(new \InvalidArgumentException($message));
        (new Client(Holdoff::forTests()))->request('POST', Route::refusingUrl(), ...$arguments);
    }
}
