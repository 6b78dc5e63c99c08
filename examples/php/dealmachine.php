<?php

// Enriches an address at DealMachine, with Guzzle. Without DEALMACHINE_API_KEY it calls a mock that fails once.

declare(strict_types=1);

use GuzzleHttp\Client;
use GuzzleHttp\Exception\TransferException;
use Holdoff\Examples\Mock;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;

require __DIR__ . '/bootstrap.php';

$key = getenv('DEALMACHINE_API_KEY');
$mock = $key ? null : new Mock(['api' => 'dealmachine']);
$mock?->failNext('unavailable');

// The real host selects this profile by itself. The mock's does not.
$holdoff = new Holdoff(profile: 'dealmachine', onEvent: fn(array $event) => error_log($event['message']));
$client = new Client([
    'handler' => Middleware::stack($holdoff),
    'base_uri' => $mock->url ?? 'https://api.v2.dealmachine.com',
    'headers' => ['Authorization' => 'Bearer ' . ($key ?: 'mock')],
]);

try {
    $addresses = [['full_address' => '123 Main St, Austin, TX 78704']];
    echo $client->post('/v1/enrichment/address', ['json' => ['addresses' => $addresses]])->getBody(), "\n";
} catch (TransferException $error) {
    // Its requestId is what support will ask for, and its retryAt is when a spent day ends.
    error_log(json_encode($holdoff->outcome($error)));
    exit(1);
}
