<?php

// The cheapest request is the one never sent. Lookups that a PSR-16 cache cannot answer go out in batches, and holdoff
// gets each batch through.

declare(strict_types=1);

use Holdoff\Curl\Client;
use Holdoff\Examples\Mock;
use Holdoff\Holdoff;
use Psr\SimpleCache\CacheInterface;
use Symfony\Component\Cache\Adapter\ArrayAdapter;
use Symfony\Component\Cache\Psr16Cache;

require __DIR__ . '/bootstrap.php';

const BATCH_SIZE = 250;

/**
 * @param list<string> $addresses
 * @return list<array<string, mixed>> in the same order
 */
function lookUp(array $addresses, Client $client, string $url, CacheInterface $cache): array
{
    // PSR-16 allows few characters in a key.
    $keys = array_map(fn(string $address) => hash('sha256', $address), $addresses);
    $known = array_filter([...$cache->getMultiple(array_unique($keys))]);
    $missing = array_diff_key(array_combine($keys, $addresses), $known);

    foreach (array_chunk($missing, BATCH_SIZE, preserve_keys: true) as $batch) {
        $items = array_map(fn(string $address) => ['full_address' => $address], array_values($batch));
        $response = $client->request('POST', "$url/v1/enrichment/address", json: ['addresses' => $items]);
        if ($response->status !== 200) {
            throw new RuntimeException("Enrichment failed with $response->status");
        }
        $found = array_combine(array_keys($batch), $response->json()['data']);
        $cache->setMultiple($found, new DateInterval('P1D'));
        $known += $found;
    }
    return array_map(fn(string $key) => $known[$key], $keys);
}

$mock = new Mock(['api' => 'dealmachine']);
$client = new Client(new Holdoff(profile: 'dealmachine'), headers: ['Authorization' => 'Bearer mock']);
$cache = new Psr16Cache(new ArrayAdapter());

$addresses = array_map(fn(int $number) => "$number Main St, Austin, TX", range(1, 1000));
foreach (['new', 'repeated'] as $round) {
    $before = $mock->counts()['requests'];
    $found = lookUp($addresses, $client, $mock->url, $cache);
    printf("%d %s lookups: %d requests\n", count($found), $round, $mock->counts()['requests'] - $before);
}
