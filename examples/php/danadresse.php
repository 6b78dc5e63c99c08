<?php

// Completes an address at Danadresse, with plain curl. Without DANADRESSE_API_KEY it calls a mock that fails twice.

declare(strict_types=1);

use Holdoff\Curl\Client;
use Holdoff\Examples\Mock;
use Holdoff\Holdoff;

require __DIR__ . '/bootstrap.php';

$key = getenv('DANADRESSE_API_KEY');
$mock = $key ? null : new Mock(['api' => 'danadresse']);
$mock?->failNext('rate_limit_per_minute', 'bad_gateway');

// The real host selects this profile by itself. The mock's does not.
$holdoff = new Holdoff(profile: 'danadresse', onEvent: fn(array $event) => error_log($event['message']));
$client = new Client($holdoff, headers: ['X-Api-Key' => $key ?: 'mock']);

$query = http_build_query(['q' => 'Rådhuspladsen 1', 'per_side' => 1]);
$response = $client->request('GET', ($mock->url ?? 'https://api.danadresse.dk') . "/autocomplete?$query");

if ($response->status !== 200) {
    // Its code says what to fix, and its retryAt is when a spent quota resets.
    error_log(json_encode($holdoff->outcome($response)));
    exit(1);
}
echo $response->json()[0]['forslagstekst'], "\n";
