<?php

/**
 * What holdoff adds to a PHP-FPM request that makes one call, and whether the worker's memory stays flat.
 * It writes its figures into docs/php.md.
 *
 *   php bench/fpm/run.php [REQUESTS_FOR_TIME [REQUESTS_FOR_MEMORY]]
 */

declare(strict_types=1);

use Holdoff\Tests\Runtime\Support\Fpm;
use Holdoff\Tests\Runtime\Support\Mock;
use Holdoff\Tests\Runtime\Support\Run;
use Holdoff\Tests\Runtime\Support\Site;

require __DIR__ . '/../../scripts/autoload.php';

const MANUAL = __DIR__ . '/../../docs/php.md';
const SECTION = '~(?<=<!-- fpm -->\n).*(?=<!-- /fpm -->)~s';
const WARM_UP_REQUESTS = 500;

/** For each client, a page without holdoff and the same with it. Each reports the status of its call. */
const PAGES = [
    'Guzzle' => [
        '$client = new GuzzleHttp\Client(["headers" => ["Authorization" => "Bearer key"]]);
         report($client->get($_GET["url"])->getStatusCode());',
        '$stack = Holdoff\Guzzle\Middleware::stack();
         $client = new GuzzleHttp\Client(["handler" => $stack, "headers" => ["Authorization" => "Bearer key"]]);
         report($client->get($_GET["url"])->getStatusCode());',
    ],
    'ext-curl' => [
        '$curl = curl_init($_GET["url"]);
         curl_setopt_array($curl, [CURLOPT_RETURNTRANSFER => 1, CURLOPT_HTTPHEADER => ["Authorization: Bearer key"]]);
         curl_exec($curl);
         report(curl_getinfo($curl, CURLINFO_RESPONSE_CODE));',
        '$client = new Holdoff\Curl\Client(headers: ["Authorization" => "Bearer key"]);
         report($client->request("GET", $_GET["url"])->status);',
    ],
];

const VAST = ['--limit', '1000000000', '--quota', '1000000000'];
/** The mock's route and flags for each kind of limit. With under 200 calls left, each is reserved and reported. */
const LIMITS = [
    'Far off' => ['/v1/account', VAST],
    'None stated' => ['/_mock/counts', VAST],
    'Near' => ['/v1/account', ['--limiter', 'bucket', '--limit', '190', '--window-ms', '50', '--quota', '1000000000']],
];

/** A site whose pages load holdoff as an application's do: by Composer's autoloader, with no flag to optimise it. */
function composerSite(): Site
{
    $site = new Site();
    copy(Site::CHECKOUT . '/composer.json', "$site->root/composer.json");
    $environment = ['COMPOSER_VENDOR_DIR' => 'composer', 'COMPOSER_ALLOW_SUPERUSER' => '1'];
    Run::of(['composer', 'dump-autoload', '--no-dev'], $environment, $site->root)->orFail();
    // OPcache leaves a file that has only just been written uncached.
    Run::of(['find', $site->root, '-exec', 'touch', '-d', '-1 minute', '{}', '+'])->orFail();
    return $site;
}

function withPool(int $workers, Closure $measure): string
{
    $site = composerSite();
    $fpm = new Fpm($site, workers: $workers);
    try {
        return $measure($site, $fpm);
    } finally {
        $fpm->stop();
        $site->remove();
    }
}

function page(Site $site, string $code): string
{
    return $site->script("require __DIR__ . '/composer/autoload.php'; $code");
}

/** From connecting to PHP-FPM until the end of its answer. */
function microsecondsFor(Fpm $fpm, string $page, string $url): float
{
    $start = hrtime(true);
    $status = $fpm->get($page, ['url' => $url]);
    $elapsed = (hrtime(true) - $start) / 1000;
    return $status === 200 ? $elapsed : throw new RuntimeException("The call got $status.");
}

function median(array $samples): float
{
    sort($samples);
    return $samples[intdiv(count($samples), 2)];
}

function startTable(Site $site, Fpm $fpm, string $url): string
{
    $page = page($site, PAGES['ext-curl'][1]);
    $compiling = microsecondsFor($fpm, $page, $url) / 1000;
    $fpm->reload();
    $cached = microsecondsFor($fpm, $page, $url) / 1000;
    return "| A worker's first request | Time |\n|---|---|\n"
        . sprintf("| Compiling the engine | %.0f ms |\n| From the cache | %.0f ms |\n", $compiling, $cached);
}

function timeRows(Site $site, Fpm $fpm, string $setting, string $url, int $requests): string
{
    $table = '';
    foreach (PAGES as $client => $sources) {
        $pages = array_map(fn (string $code) => page($site, $code), $sources);
        // The two pages take turns, so that other load on the machine falls on both alike.
        $pair = fn (): array => array_map(fn (string $page): float => microsecondsFor($fpm, $page, $url), $pages);
        $pairs = array_slice(array_map($pair, range(1, WARM_UP_REQUESTS + $requests)), WARM_UP_REQUESTS);
        [$without, $with] = [median(array_column($pairs, 0)), median(array_column($pairs, 1))];
        $times = sprintf('%.0f µs | %.0f µs | %.0f µs', $without, $with, $with - $without);
        $table .= "| $client | $setting | $times |\n";
    }
    return $table;
}

function timeTable(int $requests): string
{
    $table = '| Median of ' . number_format($requests) . ' requests | Limit | Workers | Without holdoff | With it |'
        . " Added |\n|---|---|---|---|---|---|\n";
    foreach (LIMITS as $limit => [$route, $flags]) {
        $mock = new Mock(...$flags);
        $url = $mock->url . $route;
        // Workers take turns as the two pages do, so only an odd number of them all serve both.
        foreach ([1, 5] as $workers) {
            $rows = fn (Site $site, Fpm $fpm) => timeRows($site, $fpm, "$limit | $workers", $url, $requests);
            $table .= withPool($workers, $rows);
        }
    }
    return $table;
}

function memoryTable(Site $site, Fpm $fpm, string $url, int $requests): string
{
    $page = page($site, PAGES['Guzzle'][1]);
    $memory = $site->script('report(memoryKb());');
    // Most workers find the engine compiled. The one that compiles it keeps more memory.
    microsecondsFor($fpm, $page, $url);
    $fpm->reload();
    $table = "| After requests | The worker's anonymous memory |\n|---|---|\n";
    for ($done = 1; $done <= $requests; $done++) {
        microsecondsFor($fpm, $page, $url);
        if (in_array($done, [intdiv($requests, 10), intdiv($requests, 2), $requests], true)) {
            $table .= sprintf("| %s | %s kB |\n", number_format($done), number_format($fpm->get($memory)));
        }
    }
    return $table;
}

function machine(): string
{
    $cores = preg_match_all('/^model name\s*: (.*)$/m', file_get_contents('/proc/cpuinfo'), $names);
    return sprintf("PHP %s, on %d cores of %s.\n", PHP_VERSION, $cores, $names[1][0] ?? php_uname('m'));
}

$mock = new Mock(...VAST);
$url = "$mock->url/v1/account";
$figures = implode("\n", [
    withPool(1, fn (Site $site, Fpm $fpm) => startTable($site, $fpm, $url)),
    timeTable((int) ($argv[1] ?? 3000)),
    withPool(1, fn (Site $site, Fpm $fpm) => memoryTable($site, $fpm, $url, (int) ($argv[2] ?? 100_000))),
    machine(),
]);
echo $figures;
file_put_contents(MANUAL, preg_replace(SECTION, $figures, file_get_contents(MANUAL)));
