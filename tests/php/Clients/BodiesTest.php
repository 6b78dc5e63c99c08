<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use GuzzleHttp\Psr7\NoSeekStream;
use GuzzleHttp\Psr7\Utils;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class BodiesTest extends ClientTestCase
{
    private const LARGE = 32 << 20;

    /** @dataProvider all */
    public function testEveryAttemptCarriesTheSameBytes(string $name): void
    {
        $bytes = random_bytes(1_500_000);
        foreach ([$bytes, self::file($bytes)] as $body) {
            $route = new Route(Route::REFUSAL, Route::REFUSAL, Route::OK);
            $result = self::adapter($name)->call('POST', $route->url, body: $body);

            self::assertSame('done', $result->body);
            self::assertSame(array_fill(0, 3, md5($bytes)), $route->seen('md5'));
        }
    }

    public static function notCopyingBodies(): array
    {
        return self::cases(array_diff(Adapter::ALL, ['psr18 symfony']));
    }

    /** @dataProvider notCopyingBodies */
    public function testABodyThatCanBeReadOnceIsSentOnce(string $name): void
    {
        [$reading, $writing] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
        fwrite($writing, 'only once');
        fclose($writing);
        $route = new Route(Route::REFUSAL, Route::OK);
        $body = str_starts_with($name, 'guzzle') || str_starts_with($name, 'psr18')
            ? new NoSeekStream(Utils::streamFor('only once'))
            : $reading;
        $result = self::adapter($name)->call('POST', $route->url, body: $body);

        self::assertSame([md5('only once')], $route->seen('md5'));
        self::assertOutcome(['reason' => 'not_replayable', 'status' => 429], $result);
    }

    /** @dataProvider withSink */
    public function testADiscardedAnswerNeverReachesTheSink(string $name): void
    {
        $sink = tmpfile();
        fwrite($sink, 'before: ');
        $route = new Route(Route::FAULT, ['bytes' => 3 << 20] + Route::REFUSAL, Route::OK);
        self::adapter($name)->call('GET', $route->url, sink: $sink);

        self::assertSame('before: done', stream_get_contents($sink, null, 0));
    }

    /** @dataProvider withSink */
    public function testAnErrorThatIsKeptReachesTheSink(string $name): void
    {
        $sink = tmpfile();
        self::adapter($name, retries: 1)->call('GET', (new Route(Route::FAULT))->url, sink: $sink);

        self::assertSame(Route::FAULT['body'], stream_get_contents($sink, null, 0));
    }

    /** @dataProvider withSink */
    public function testALargeDownloadTakesLittleMemory(string $name): void
    {
        $sink = tmpfile();
        $route = new Route(Route::FAULT, ['bytes' => self::LARGE]);
        self::assertLittleMemory(fn() => self::adapter($name)->call('GET', $route->url, sink: $sink));

        self::assertSame(self::LARGE, fstat($sink)['size']);
    }

    public static function streamingUploads(): array
    {
        // The others read the whole body into a string, with or without holdoff.
        return self::cases(['guzzle', ...Adapter::CONCURRENT, 'psr18 guzzle', 'psr18 other']);
    }

    /** @dataProvider streamingUploads */
    public function testALargeUploadTakesLittleMemory(string $name): void
    {
        ftruncate($body = tmpfile(), self::LARGE);
        $route = new Route(Route::REFUSAL, Route::OK);
        self::assertLittleMemory(fn() => self::adapter($name)->call('POST', $route->url, body: $body));

        self::assertSame([self::LARGE, self::LARGE], $route->seen('bytes'));
    }

    /** @dataProvider direct */
    public function testAnErrorBodyWithoutEndKeepsNeitherTheCallNorItsConnection(string $name): void
    {
        foreach ([['bytes' => 2 ** 50], ['drip' => true], ['endAfter' => 600_000]] as $endless) {
            $route = new Route($endless + ['status' => 503, 'body' => '{'], Route::OK);
            self::assertLittleMemory(function () use ($name, $route) {
                self::assertSame('done', self::adapter($name)->call('GET', $route->url)->body);
            });

            self::assertTrue($route->isLetGo());
        }
    }

    /** @dataProvider direct */
    public function testRetriesReuseTheirConnection(string $name): void
    {
        $route = new Route(Route::FAULT, Route::FAULT, Route::OK);
        self::adapter($name)->call('GET', $route->url);

        // PHP's own streams never keep a connection.
        $connections = in_array($name, ['guzzle stream', 'symfony native'], true) ? 3 : 1;
        self::assertCount($connections, array_unique($route->seen('port')));
    }

    private static function assertLittleMemory(\Closure $work): void
    {
        memory_reset_peak_usage();
        $before = memory_get_usage();
        $work();
        self::assertLessThan(12 << 20, memory_get_peak_usage() - $before);
    }

    /** @return resource */
    private static function file(string $bytes)
    {
        fwrite($file = tmpfile(), $bytes);
        rewind($file);
        return $file;
    }
}
