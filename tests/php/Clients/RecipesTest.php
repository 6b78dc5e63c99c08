<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

/** Runs each sample of docs/recipes-php.md in a process of its own, against a server that first refuses. */
final class RecipesTest extends ClientTestCase
{
    private const PRELUDE = <<<'PHP'
        require 'scripts/autoload.php';
        Holdoff\Tests\Clients\Support\Laravel::boot();
        $url = $argv[1];
        $logger = new class extends Psr\Log\AbstractLogger {
            public function log($level, $message, array $context = []): void { echo " ($context[status])"; }
        };
        PHP;

    /** What each sample prints, in the page's order. The job is run below. */
    private const PRINTED = [
        'done after 2 attempts',
        '100 served',
        '100 served',
        'done',
        'done, 100 served',
        'done',
        'done and done',
        '',
        'retry: rate_limited (429)',
        'waited a minute, in no time',
    ];

    public static function samples(): array
    {
        preg_match_all('/^```php\n(.*?)^```/ms', file_get_contents(__DIR__ . '/../../../docs/recipes-php.md'), $found);
        return array_map(null, $found[1], self::PRINTED);
    }

    /** @dataProvider samples */
    public function testASampleDoesWhatThePageSays(string $sample, string $printed): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After-Ms' => '20']], Route::OK);

        self::assertSame($printed, self::php(['-r', self::PRELUDE . $sample, $route->url]));
    }

    public function testAJobGoesBackUntilTheLimitLiftsAndSoDoThoseBehindIt(): void
    {
        $route = new Route(['status' => 429, 'headers' => ['Retry-After' => '90']]);
        [$refused, $behind] = self::workTwice($route);

        self::assertThat($refused, self::logicalAnd(self::greaterThanOrEqual(90), self::lessThan(100)));
        self::assertEqualsWithDelta($refused, $behind, 5);
        self::assertCount(1, $route->seen());
    }

    public function testAJobWhoseCallMayHaveRunIsNotPutBack(): void
    {
        $route = new Route(['status' => 504, 'headers' => ['Retry-After' => '90']]);

        self::assertSame('threw', self::workTwice($route)[0]);
    }

    public function testAJobThatSucceedsIsLeftAlone(): void
    {
        self::assertSame([null, null], self::workTwice(new Route(Route::OK)));
    }

    private static function workTwice(Route $route): array
    {
        $work = <<<'PHP'
            $work = function () use ($url) {
                try {
                    return \Holdoff\Tests\Clients\Support\Laravel::work(new SyncContact($url));
                } catch (Illuminate\Http\Client\HttpClientException) {
                    return 'threw';
                }
            };
            echo json_encode([$work(), $work()]);
            PHP;
        $job = current(preg_grep('/class SyncContact/', array_column(self::samples(), 0)));
        return json_decode(self::php(['-r', self::PRELUDE . $job . $work, $route->url]), flags: JSON_THROW_ON_ERROR);
    }
}
