<?php

/**
 * A web page that makes one call, with no options.
 */

declare(strict_types=1);

use GuzzleHttp\Client;
use GuzzleHttp\HandlerStack;
use Holdoff\Guzzle\Middleware;
use Holdoff\Holdoff;

require __DIR__ . '/../../../scripts/autoload.php';

$stack = HandlerStack::create();
$stack->push(new Middleware(new Holdoff()));

if (isset($_SERVER['API_URL'])) {
    $client = new Client(['handler' => $stack]);
    $client->get($_SERVER['API_URL'], ['headers' => ['Authorization' => $_SERVER['API_AUTHORIZATION']]]);
    echo 'served';
}
