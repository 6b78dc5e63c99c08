<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Holdoff;
use Holdoff\Internal\Plugin;
use PHPUnit\Framework\TestCase;

/** The case files that every language runs. */
final class ParityTest extends TestCase
{
    /** @dataProvider responses */
    public function testReadsAResponse(array $case, ?string $profile): void
    {
        $verdict = (new Holdoff())->explain(
            request: $case['request'],
            response: $case['response'],
            error: $case['transport_error'] ?? null,
            now: (int) (new \DateTimeImmutable($case['now']))->format('Uv'),
            profile: $profile,
        );

        $expected = $case['expect'];
        foreach (array_intersect(['action', 'limit', 'remaining'], array_keys($expected)) as $key) {
            self::assertEquals([$key => $expected[$key]], [$key => $verdict[$key]]);
        }
        if (isset($expected['min_wait_ms'])) {
            self::assertNotNull($verdict['waitMs']);
            self::assertGreaterThanOrEqual($expected['min_wait_ms'], $verdict['waitMs']);
            self::assertLessThanOrEqual($expected['min_wait_ms'] + 1000, $verdict['waitMs']);
        } elseif ($expected['action'] === 'retry') {
            self::assertEquals(0, $verdict['waitMs'] ?? 0);
        }
        if (isset($expected['reset_in_ms'])) {
            self::assertEqualsWithDelta($expected['reset_in_ms'], $verdict['resetInMs'] ?? $verdict['waitMs'], 1000);
        }
    }

    public static function responses(): iterable
    {
        foreach (self::lines('responses*.jsonl') as $line) {
            $case = json_decode($line, true, flags: JSON_THROW_ON_ERROR);
            yield $case['id'] => [$case, null];
            if (!$case['needs_profile']) {
                yield "{$case['id']}, by the generic rules" => [$case, 'generic'];
            }
        }
    }

    /** @dataProvider traces */
    public function testReplaysATrace(string $line): void
    {
        // As arrays, the requests' empty objects would turn into lists.
        $steps = json_decode($line, flags: JSON_THROW_ON_ERROR)->steps;
        $responses = array_column(json_decode($line, true)['steps'], 'response');

        foreach ($steps as $number => $step) {
            $response = Plugin::instance()->step((array) $step->request);
            self::assertSame(self::sorted($responses[$number]), self::sorted($response), "step $number");
        }
    }

    public static function traces(): iterable
    {
        foreach (self::lines('traces*.jsonl') as $line) {
            yield json_decode($line)->name => [$line];
        }
    }

    /** The order of keys means nothing, but assertEquals would also take null for 0. */
    private static function sorted(mixed $value): mixed
    {
        return is_array($value) && ksort($value) ? array_map(self::sorted(...), $value) : $value;
    }

    private static function lines(string $pattern): iterable
    {
        foreach (glob(__DIR__ . "/../../cases/$pattern") ?: throw new \RuntimeException("No $pattern") as $file) {
            yield from file($file, FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES);
        }
    }
}
