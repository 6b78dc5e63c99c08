<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;
use Psr\Log\AbstractLogger;

final class SaysWhyTest extends ClientTestCase
{
    /** @dataProvider all */
    public function testEveryRetryAndStopHasAnEventWithItsReason(string $name): void
    {
        $events = [];
        $adapter = self::adapter($name, onEvent: function (array $event) use (&$events) {
            $events[] = "$event[type] $event[reason]";
        });
        $route = new Route(['cut' => true], Route::FAULT, Route::REFUSAL, Route::SPENT);
        $result = $adapter->call('GET', $route->url);

        self::assertSame(
            ['retry network_error', 'retry server_error', 'retry rate_limited', "stop {$result->outcome['reason']}"],
            array_values(preg_grep('/^(retry|stop)/', $events)),
        );
    }

    public function testALogLineHasStatusCodeRequestIdAndTime(): void
    {
        $body = '{"error":{"code":"rate_limit_exceeded","request_id":"req_abc","details":{"retry_after":12}}}';
        $lines = self::logOf(['status' => 429, 'body' => $body], Route::OK);

        self::assertMatchesRegularExpression(
            '/^\w+ holdoff: .*status 429, code rate_limit_exceeded, request id req_abc, at \d{4}-[\d-]+T[\d:]+Z\)$/',
            $lines[0],
        );
    }

    public function testALimitThatRunsLowIsAWarning(): void
    {
        $headers = ['X-RateLimit-Day-Limit' => '5000', 'X-RateLimit-Day-Remaining' => '20'];

        self::assertStringStartsWith('warning ', self::logOf(['headers' => $headers])[0]);
    }

    public function testAServerCannotStartALogLine(): void
    {
        $body = json_encode(['error' => ['code' => "a\nerror b", 'request_id' => "\e[2J\r{message}"]]);
        $lines = self::logOf(['status' => 503, 'body' => $body], Route::OK);

        self::assertDoesNotMatchRegularExpression('/[\x00-\x1F]/', implode('', $lines));
        self::assertNotEmpty($lines);
    }

    /** @dataProvider all */
    public function testAListenerThatThrowsLosesNoCall(string $name): void
    {
        $log = tmpfile();
        $this->iniSet('error_log', stream_get_meta_data($log)['uri']);
        $adapter = self::adapter($name, onEvent: fn() => throw new \Error('a fault of mine'));

        self::assertSame('done', $adapter->call('GET', (new Route(Route::FAULT, Route::OK))->url)->body);
        self::assertStringContainsString('onEvent threw Error: a fault of mine', stream_get_contents($log));
    }

    /** @dataProvider all */
    public function testAListenerCanMakeACall(string $name): void
    {
        $report = new Route(Route::OK);
        $adapter = self::adapter($name, onEvent: function (array $event) use (&$adapter, &$reported, $report) {
            if ($event['type'] === 'retry') {
                $reported = $adapter->call('POST', $report->url, ['Authorization' => 'Bearer other'])->body;
            }
        });

        self::assertSame('done', $adapter->call('GET', (new Route(Route::FAULT, Route::OK))->url)->body);
        self::assertSame('done', $reported);
    }

    /** @dataProvider all */
    public function testTheOutcomeIsFoundThroughAnApplicationsException(string $name): void
    {
        $adapter = self::adapter($name, retries: 0);
        $result = $adapter->call('GET', Route::refusingUrl());

        self::assertOutcome(['attempts' => 1], $adapter->holdoff->outcome(new \Exception('', 0, $result->subject)));
        self::assertNull($adapter->holdoff->outcome(new \Exception()));
    }

    private static function logOf(array ...$steps): array
    {
        $logger = new class extends AbstractLogger {
            public array $lines = [];

            public function log($level, $message, array $context = []): void
            {
                $this->lines[] = "$level $message";
            }
        };
        self::adapter('curl', profile: 'dealmachine', logger: $logger)->call('GET', (new Route(...$steps))->url);
        return $logger->lines;
    }
}
