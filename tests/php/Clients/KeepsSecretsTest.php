<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Exception\NotSent;
use Holdoff\Holdoff;
use Holdoff\Store\FileStore;
use Holdoff\Tests\Clients\Support\Adapter;
use Holdoff\Tests\Clients\Support\ClientTestCase;
use Holdoff\Tests\Clients\Support\Route;

final class KeepsSecretsTest extends ClientTestCase
{
    private const SECRET = 'Zq8Xv2Lk9Tn4Wc7Rb5Ym3Hd6';
    private const HEADERS = ['Authorization', 'X-Api-Key', 'Api-Key', 'X-Auth-Token', 'Cookie', 'Private-Token'];
    private const PARAMETERS = ['api_key', 'apikey', 'key', 'token', 'access_token', 'client_secret', 'sig'];

    /** @dataProvider all */
    public function testNoCredentialReachesAnEventAnErrorOrTheStore(string $name): void
    {
        $this->iniSet('zend.exception_ignore_args', '0');
        $this->iniSet('zend.exception_string_param_max_len', '1000');
        $folder = sys_get_temp_dir() . '/holdoff-secrets-' . bin2hex(random_bytes(6));
        $output = [];
        $holdoff = new Holdoff(store: new FileStore($folder), onEvent: function (array $event) use (&$output) {
            $output[] = $event;
        });
        $adapter = new Adapter($name, $holdoff);

        $echo = ['body' => json_encode(['error' => ['code' => self::SECRET, 'message' => 'Key ' . self::SECRET]])];
        $route = new Route(Route::FAULT, $echo + Route::SPENT);
        $query = http_build_query(array_fill_keys(self::PARAMETERS, self::SECRET));
        $url = str_replace('//', '//user:' . self::SECRET . '@', $route->url) . '/hooks/' . self::SECRET . "?$query";
        $headers = array_fill_keys(self::HEADERS, self::SECRET);
        $output[] = $adapter->call('GET', $url, $headers)->outcome;
        $error = $adapter->call('GET', $url, $headers)->subject;

        self::assertInstanceOf(NotSent::class, $error);
        $ownFrames = array_filter($error->getTrace(), fn($f) => preg_match('/^Holdoff.(?!Tests)/', $f['class'] ?? ''));
        $ownArguments = array_filter(array_merge(...array_column($ownFrames, 'args')), fn($a) => !is_object($a));
        array_push($output, $error->getMessage(), $ownArguments, $holdoff->limits());
        $files = glob("$folder/*");
        self::assertNotEmpty($files);
        array_push($output, $files, array_map(file_get_contents(...), $files));
        exec('rm -r ' . escapeshellarg($folder));

        self::assertStringNotContainsString(self::SECRET, json_encode($output, JSON_INVALID_UTF8_SUBSTITUTE));
    }
}
