<?php

// One client in a process of its own. For each line it makes that many calls, and answers with µs of CPU for each.

declare(strict_types=1);

require __DIR__ . '/../../../scripts/autoload.php';
require __DIR__ . '/clients.php';

function cpuMicroseconds(): int
{
    $usage = getrusage();
    $seconds = $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec'];
    return $seconds * 1_000_000 + $usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec'];
}

$job = json_decode($argv[1]);
[$job->method, $job->body] = $job->kind === 'create' ? ['POST', '{"name":"Torvet 1"}'] : ['GET', ''];
$call = openClient($job);
$address = "$job->origin/v1/" . ($job->kind === 'retried' ? 'flaky' : 'addresses') . '?q=' . getmypid();
$made = 0;

while ($count = (int) fgets(STDIN)) {
    $urls = array_map(fn(int $number) => "$address-$number", range($made + 1, $made += $count));
    $together = in_array($job->kind, ['retried', 'queued'], true) ? $count : 1;
    $start = cpuMicroseconds();
    foreach (array_chunk($urls, $together) as $some) {
        if (array_diff($call($some), [200]) !== []) {
            throw new RuntimeException("$job->client did not get every call served");
        }
    }
    echo (cpuMicroseconds() - $start) / $count, "\n";
}
