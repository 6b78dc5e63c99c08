<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Holdoff;
use Holdoff\Store\FileStore;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class HoldoffTest extends ClientTestCase
{
    public static function mistakes(): iterable
    {
        yield ['maxWaitMs', ['maxWait' => 5]];
        yield ['retries', ['retries' => -1]];
        yield ['deadlineMs', ['deadlineMs' => NAN]];
        yield ['github', ['profile' => 'githib']];
        yield ['perMs', ['limit' => ['requests' => 5, 'perMs' => 0]]];
    }

    /** @dataProvider mistakes */
    public function testAWrongOptionIsRefusedByName(string $name, array $options): void
    {
        $this->expectExceptionObject(new \InvalidArgumentException($name));
        new Holdoff(...$options);
    }

    /** @dataProvider all */
    public function testAWrongOptionOfOneCallFailsOnlyThatCall(string $name): void
    {
        $route = new Route(Route::OK);
        $adapter = self::adapter($name);
        $error = self::thrownBy(fn() => $adapter->call('GET', $route->url, holdoff: ['save' => true]));

        self::assertInstanceOf(\InvalidArgumentException::class, $error);
        self::assertStringContainsString('safe', $error->getMessage());
        self::assertSame('done', $adapter->call('GET', $route->url, holdoff: ['cost' => []])->body);
        self::assertCount(1, $route->seen());
    }

    /** @dataProvider concurrent */
    public function testAStatedLimitIsKeptAndPriorityGoesFirst(string $name): void
    {
        $route = new Route(Route::OK);
        $adapter = self::adapter($name, limit: ['requests' => 1, 'perMs' => 10_000]);
        $adapter->call('GET', "$route->url?first");
        $calls = [
            $adapter->start('GET', "$route->url?last"),
            $adapter->start('GET', "$route->url?urgent", holdoff: ['priority' => 1]),
        ];

        self::assertGreaterThan(15_000, $calls[0][0]()->outcome['waitedMs']);
        self::assertSame(['first', 'urgent', 'last'], preg_replace('/.*\?/', '', $route->seen('url')));
    }

    public function testLimitsAreSharedAndResetForgetsThem(): void
    {
        $folder = sys_get_temp_dir() . '/holdoff-reset-' . bin2hex(random_bytes(6));
        $headers = ['X-RateLimit-Limit' => '60', 'X-RateLimit-Remaining' => '0', 'Retry-After' => '7200'];
        $route = new Route(['status' => 429, 'headers' => $headers], Route::OK);
        $holdoff = new Holdoff(store: new FileStore($folder));
        (new Adapter('curl', $holdoff))->call('GET', $route->url);
        $inOtherProcess = fn(string $code) => self::php(
            ['-r', "require 'scripts/autoload.php'; \$holdoff = new Holdoff\Holdoff(); $code;"],
            ['HOLDOFF_STORE' => $folder],
        );

        $known = json_decode($inOtherProcess('echo json_encode($holdoff->limits())'), true);
        self::assertStringContainsString($folder, $known['store']);
        self::assertGreaterThan(7_000_000, max(array_column($known['limits'], 'blockedForMs')));

        $inOtherProcess('$holdoff->reset()');
        self::assertSame('done', (new Adapter('curl', $holdoff))->call('GET', $route->url)->body);
        exec('rm -r ' . escapeshellarg($folder));
    }

    public function testExplainUsesTheObjectsProfileUnlessGivenAnother(): void
    {
        $holdoff = new Holdoff(profile: 'danadresse');
        $question = [
            'request' => ['method' => 'GET', 'url' => 'https://api.example.com/', 'headers' => []],
            'response' => ['status' => 429, 'headers' => [], 'body' => '{"error":{"code":"rate_limit_exceeded"}}'],
        ];

        self::assertOutcome(['action' => 'stop', 'reason' => 'quota_spent'], $holdoff->explain(...$question));
        self::assertOutcome(['action' => 'retry'], $holdoff->explain(...$question, profile: 'dealmachine'));
        self::assertOutcome(['reason' => 'timeout'], $holdoff->explain($question['request'], error: 'timeout'));
    }

    /** @dataProvider all */
    public function testADestructorCanMakeACallAsTheScriptEnds(string $name): void
    {
        $route = new Route(Route::FAULT, Route::OK);
        $script = <<<'PHP'
            require 'scripts/autoload.php';
            final class Flusher
            {
                public static self $instance;
                public function __construct(private object $adapter, private string $url) {}
                public function __destruct() { echo $this->adapter->call('GET', $this->url)->body; }
            }
            $adapter = new Holdoff\Tests\Clients\Support\Adapter($argv[1], Holdoff\Holdoff::forTests(retries: 1));
            Flusher::$instance = new Flusher($adapter, $argv[2]);
            PHP;

        self::assertSame('done', self::php(['-r', $script, $name, $route->url]));
    }
}
