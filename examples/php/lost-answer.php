<?php

// A create whose answer is lost may or may not have happened. holdoff does not send it again: it says "maybe", and the
// caller looks first. Here every fifth answer is lost, and some requests fail unprocessed.

declare(strict_types=1);

use GuzzleHttp\Client;
use GuzzleHttp\Exception\TransferException;
use Holdoff\Examples\Mock;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;

require __DIR__ . '/bootstrap.php';

/** @return array<string, mixed> */
function createWebhook(Client $client, Holdoff $holdoff, string $url): array
{
    for ($tries = 1;; $tries++) {
        try {
            $created = $client->post('/api/v1/webhooks', ['json' => ['url' => $url]]);
            return json_decode((string) $created->getBody(), true)['data'];
        } catch (TransferException $error) {
            if ($holdoff->outcome($error)['processed'] !== 'maybe' || $tries === 5) {
                throw $error;
            }
        }
        $found = $client->get('/api/v1/webhooks', ['query' => ['url' => $url]]);
        $existing = json_decode((string) $found->getBody(), true)['data'][0] ?? null;
        echo "$url: no clear answer; it ", $existing ? 'exists' : 'does not exist, so it is sent again', "\n";
        if ($existing) {
            return $existing;
        }
    }
}

$mock = new Mock(['api' => 'danadresse', 'limit' => 1000, 'lose-every' => 5, 'fault-rate' => 0.15]);
$holdoff = new Holdoff(profile: 'danadresse');
$client = new Client([
    'handler' => Middleware::stack($holdoff),
    'base_uri' => $mock->url,
    'headers' => ['X-Api-Key' => 'mock'],
]);

foreach (range(1, 20) as $number) {
    createWebhook($client, $holdoff, "https://example.com/hooks/$number");
}
echo "20 webhooks created, {$mock->counts()['duplicates']} duplicates\n";
