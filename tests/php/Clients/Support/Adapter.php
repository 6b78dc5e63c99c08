<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients\Support;

use GuzzleHttp\Client as Guzzle;
use GuzzleHttp\Exception\TransferException as GuzzleException;
use GuzzleHttp\Psr7\Request;
use GuzzleHttp\Psr7\Utils;
use Holdoff\Curl;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;
use Holdoff\Psr18;
use Holdoff\Symfony;
use Psr\Http\Client\ClientExceptionInterface;
use Psr\Http\Client\ClientInterface;
use Psr\Http\Message\RequestInterface;
use Psr\Http\Message\ResponseInterface;
use Symfony\Component\HttpClient\CurlHttpClient;
use Symfony\Component\HttpClient\NativeHttpClient;
use Symfony\Component\HttpClient\Psr18Client;
use Symfony\Contracts\HttpClient\Exception\TransportExceptionInterface;

/** One face for every client, so that each promise is tested once and holds in all. */
final class Adapter
{
    public const CONCURRENT = ['guzzle async', 'curl', 'symfony curl'];
    public const WITH_SINK = ['guzzle', ...self::CONCURRENT, 'symfony native'];
    /** Those in which holdoff has a hold on the transfer. */
    public const DIRECT = [...self::WITH_SINK, 'guzzle stream', 'psr18 guzzle', 'psr18 symfony'];
    public const ALL = [...self::DIRECT, 'psr18 other'];

    /** What this client's users catch when no response came. */
    public readonly string $errorClass;
    private readonly object $client;

    /** @param array<string, string> $headers the client's defaults */
    public function __construct(private readonly string $name, public readonly Holdoff $holdoff, array $headers = [])
    {
        $defaults = ['headers' => $headers];
        $guzzle = ['handler' => Middleware::stack($holdoff), 'http_errors' => false] + $defaults;
        [$this->client, $this->errorClass] = match (strtok($name, ' ')) {
            'guzzle' => [new Guzzle($guzzle + ['stream' => $name === 'guzzle stream']), GuzzleException::class],
            'curl' => [new Curl\Client($holdoff, $headers), Curl\TransferException::class],
            'symfony' => [
                new Symfony\Client(
                    $name === 'symfony curl' ? new CurlHttpClient($defaults, 64) : new NativeHttpClient($defaults),
                    $holdoff,
                ),
                TransportExceptionInterface::class,
            ],
            'psr18' => [new Psr18\Client(self::psr18($name, $defaults), $holdoff), ClientExceptionInterface::class],
        };
    }

    public function call(string $method, string $url, mixed ...$arguments): Result
    {
        return $this->start($method, $url, ...$arguments)[0]();
    }

    /** @return array{\Closure(): Result, \Closure(): void} what waits for the call, and what cancels it */
    public function start(
        string $method,
        string $url,
        array $headers = [],
        mixed $body = '',
        mixed $sink = null,
        array $holdoff = [],
    ): array {
        $client = $this->client;
        $ofPsr7 = fn(ResponseInterface $r) => new Result($r, $r->getStatusCode(), $sink ? '' : (string) $r->getBody());
        if ($client instanceof Curl\Client) {
            $follow = [CURLOPT_FOLLOWLOCATION => str_ends_with($url, '?follow')];
            $pending = $client->start($method, $url, $headers, $body, sink: $sink, holdoff: $holdoff, curl: $follow);
            $wait = fn() => new Result($response = $pending->wait(), $response->status, $response->body);
        } elseif ($client instanceof Symfony\Client) {
            $pending = $client->request($method, $url, compact('headers', 'body', 'holdoff') + ['buffer' => $sink]);
            $wait = function () use ($client, $pending, $sink) {
                $status = $pending->getStatusCode();
                foreach ($sink ? $client->stream($pending) : [] as $chunk) {
                    $chunk->getContent();
                }
                return new Result($pending, $status, $sink ? '' : $pending->getContent(false));
            };
        } elseif ($client instanceof Psr18\Client) {
            $client = $holdoff ? $client->withOptions($holdoff) : $client;
            $wait = fn() => $ofPsr7($client->sendRequest(new Request($method, $url, $headers, $body)));
        } else {
            // Guzzle closes a resource when it lets go of the stream that it made of it.
            static $sinks = [];
            $options = compact('body', 'holdoff') + array_filter(compact('headers'));
            $options += $sink ? ['sink' => $sinks[] = Utils::streamFor($sink)] : [];
            $pending = $this->name === 'guzzle async' ? $client->requestAsync($method, $url, $options) : null;
            $wait = fn() => $ofPsr7($pending?->wait() ?? $client->request($method, $url, $options));
        }
        $pending ??= null;
        return [fn() => $this->resultOf($wait), fn() => $pending->cancel()];
    }

    private function resultOf(\Closure $wait): Result
    {
        try {
            $result = $wait();
        } catch (\RuntimeException $error) {
            $result = new Result($error);
        }
        $result->outcome = $this->holdoff->outcome($result->subject) ?? [];
        return $result;
    }

    private static function psr18(string $name, array $defaults): ClientInterface
    {
        return match ($name) {
            'psr18 guzzle' => new Guzzle($defaults),
            'psr18 symfony' => new Psr18Client(new CurlHttpClient($defaults)),
            'psr18 other' => new class (new Guzzle($defaults)) implements ClientInterface {
                public function __construct(private ClientInterface $hidden)
                {
                }

                public function sendRequest(RequestInterface $request): ResponseInterface
                {
                    return $this->hidden->sendRequest($request);
                }
            },
        };
    }
}
