<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Tests\Runtime\Support\Fpm;
use Holdoff\Tests\Runtime\Support\Mock;
use Holdoff\Tests\Runtime\Support\SiteTestCase;

/** The whole of holdoff, with no options, in PHP-FPM workers and in forks. */
final class ApplicationTest extends SiteTestCase
{
    private const WORKERS = 4;

    private const ONE_CALL = <<<'PHP'
        $holdoff = new Holdoff\Holdoff();
        $client = new GuzzleHttp\Client(['handler' => Holdoff\Guzzle\Middleware::stack($holdoff)]);
        $url = $_GET['url'] . ($_GET['path'] ?? '/v1/account');
        try {
            $result = $client->get($url, ['headers' => ['Authorization' => "Bearer $_GET[key]"]]);
        } catch (GuzzleHttp\Exception\TransferException $result) {
        }
        report($holdoff->outcome($result));
        PHP;

    private ?Fpm $fpm = null;

    protected function tearDown(): void
    {
        $this->fpm?->stop();
        parent::tearDown();
    }

    /**
     * A call outside a web request would sit out the first of these.
     *
     * @testWith [["--limit", "3", "--window-ms", "100000", "--limiter", "first-request"]]
     *           [["--quota", "3"]]
     */
    public function testAnExhaustedAccountPutsNoWorkerToSleep(array $limit): void
    {
        $mock = new Mock(...$limit);
        $this->fpm = new Fpm($this->site, workers: self::WORKERS);
        $script = $this->site->script(self::ONE_CALL);
        $call = fn (string $key) => $this->fpm->connect()->send($script, ['url' => $mock->url, 'key' => $key]);
        foreach (range(1, 4) as $_) {
            $call('spent')->receive();
        }

        $spent = array_map(fn () => $call('spent'), range(1, 5 * self::WORKERS));
        $healthy = $call('healthy');

        foreach ($spent as $request) {
            $outcome = $request->receive();
            self::assertEquals([false, 0], [$outcome['ok'], $outcome['waitedMs']]);
            self::assertGreaterThan(time() * 1000, $outcome['retryAt']);
        }
        self::assertTrue($healthy->receive()['ok']);
        self::assertLessThanOrEqual(2, $mock->counts()['refused'], 'What one worker learnt, all should know');
    }

    public function testFarFromALimitFewRequestsWriteAndAWaitStillHoldsEveryWorker(): void
    {
        // A window on the clock's grid could end within seconds, and pass for a short one.
        $mock = new Mock('--limit', '100000', '--quota', '100000', '--limiter', 'first-request');
        $this->fpm = new Fpm($this->site, workers: self::WORKERS);
        $script = $this->site->script(self::ONE_CALL);
        $call = fn () => $this->fpm->get($script, ['url' => $mock->url, 'key' => 'one']);

        self::assertLessThan(100, $this->callsThatWrite(300, $call));

        $mock->failNext('day');
        $outcomes = array_map($call, range(1, 3 * self::WORKERS));
        self::assertSame(['quota_spent'], array_unique(array_column($outcomes, 'reason')));
        self::assertSame(301, $mock->counts()['requests']);
    }

    public function testWhereNoLimitHasShownFewRequestsWrite(): void
    {
        $mock = new Mock();
        $this->fpm = new Fpm($this->site, workers: self::WORKERS);
        $script = $this->site->script(self::ONE_CALL);
        $call = fn () => $this->fpm->get($script, ['url' => $mock->url, 'path' => '/_mock/counts', 'key' => 'one']);

        self::assertLessThan(200, $this->callsThatWrite(600, $call));
    }

    public function testPreloadingServesInPlaceOfTheLineThatAllowsFfi(): void
    {
        $mock = new Mock();
        $preload = "opcache.preload={$this->site->root}/pkg-php/preload.php";
        $this->fpm = new Fpm($this->site, [], flags: ['-d', $preload, '-d', 'opcache.preload_user=www-data']);
        $script = $this->site->script(self::ONE_CALL);

        $outcomes = array_map(fn () => $this->fpm->get($script, ['url' => $mock->url, 'key' => 'one']), [1, 2]);

        self::assertSame([true, true], array_column($outcomes, 'ok'));
    }

    public function testAWorkerKeepsWhatItLearntEvenWithNoSharedStore(): void
    {
        $mock = new Mock('--quota', '1');
        $this->fpm = new Fpm($this->site, [Fpm::ALLOW_FFI, 'env[HOLDOFF_STORE] = memory']);
        $script = $this->site->script(self::ONE_CALL);

        $outcomes = array_map(fn () => $this->fpm->get($script, ['url' => $mock->url, 'key' => 'one']), range(1, 4));

        self::assertSame([1, 0], [$outcomes[0]['attempts'], $outcomes[3]['attempts']]);
    }

    /**
     * @testWith ["memory"]
     *           [""]
     */
    public function testARequestThatDiesInMidCallHoldsNoPlaceInTheNext(string $store): void
    {
        $mock = new Mock();
        $this->fpm = new Fpm($this->site, [Fpm::ALLOW_FFI, ...$store ? ["env[HOLDOFF_STORE] = $store"] : []]);
        $script = $this->site->script(<<<'PHP'
            $holdoff = new Holdoff\Holdoff(limit: ['concurrency' => 1]);
            $client = new GuzzleHttp\Client(['handler' => Holdoff\Guzzle\Middleware::stack($holdoff)]);
            $response = $client->get("$_GET[url]/v1/account", [
                'headers' => ['Authorization' => 'Bearer one'],
                'on_stats' => fn () => isset($_GET['die']) && exit('"died"'),
            ]);
            report($response->getStatusCode());
            PHP);

        self::assertSame('died', $this->fpm->get($script, ['url' => $mock->url, 'die' => 1]));
        self::assertSame(200, $this->fpm->get($script, ['url' => $mock->url]));
    }

    public function testAClientThatWasUsedBeforeAForkServesEachChildAndTheParent(): void
    {
        $mock = new Mock('--limit', '8', '--window-ms', '1000');

        $statuses = $this->site->run(<<<'PHP'
            $client = new Holdoff\Curl\Client(headers: ['Authorization' => 'Bearer one', 'Connection' => 'close']);
            $call = fn () => $client->request('GET', getenv('MOCK') . '/v1/account')->status;
            $call();
            foreach ([11, 12, 13] as $status) {
                $children[] = pcntl_fork() ?: exit(max(array_map($call, range(1, 4))) === 200 ? $status : 1);
            }
            foreach ($children as $child) {
                pcntl_waitpid($child, $status);
                $statuses[] = pcntl_wexitstatus($status);
            }
            report([...$statuses, $call()]);
            PHP, ['MOCK' => $mock->url, 'HOLDOFF_STORE' => ''])->json();

        self::assertSame([11, 12, 13, 200], $statuses);
        self::assertSame(14, $mock->counts()['served']);
    }

    private function callsThatWrite(int $calls, \Closure $call): int
    {
        $recordAfterCall = function () use ($call): string {
            self::assertTrue($call()['ok']);
            return file_get_contents(glob("{$this->site->temporary}/holdoff-*/*.holdoff")[0]);
        };
        return count(array_unique(array_map($recordAfterCall, range(1, $calls))));
    }
}
