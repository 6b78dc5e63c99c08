<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients\Support;

use Holdoff\Holdoff;
use PHPUnit\Framework\TestCase;

require_once __DIR__ . '/../../../../examples/php/Mock.php';

abstract class ClientTestCase extends TestCase
{
    public static function all(): array
    {
        return self::cases(Adapter::ALL);
    }

    public static function direct(): array
    {
        return self::cases(Adapter::DIRECT);
    }

    public static function concurrent(): array
    {
        return self::cases(Adapter::CONCURRENT);
    }

    public static function withSink(): array
    {
        return self::cases(Adapter::WITH_SINK);
    }

    protected static function cases(array $names): array
    {
        return array_combine($names, array_chunk($names, 1));
    }

    /** On a virtual clock. */
    protected static function adapter(string $name, mixed ...$options): Adapter
    {
        return new Adapter($name, Holdoff::forTests(...$options));
    }

    protected static function assertOutcome(array $expected, Result|array $actual): void
    {
        $outcome = $actual instanceof Result ? $actual->outcome : $actual;
        $why = ($actual->subject ?? null) instanceof \Throwable ? $actual->subject->getMessage() : '';
        self::assertEquals($expected, array_intersect_key($outcome, $expected), json_encode($outcome) . " $why");
    }

    protected static function thrownBy(\Closure $work): \Throwable
    {
        try {
            $work();
        } catch (\Throwable $error) {
            return $error;
        }
        self::fail('Nothing was thrown');
    }

    /**
     * Runs PHP code in a process of its own, and expects it to end well.
     *
     * @return string what it printed
     */
    protected static function php(array $arguments, array $environment = []): string
    {
        $command = [PHP_BINARY, '-d', 'display_errors=1', ...$arguments];
        $streams = [1 => ['pipe', 'w'], 2 => $errors = tmpfile()];
        $process = proc_open($command, $streams, $pipes, dirname(__DIR__, 4), $environment + getenv());
        $output = stream_get_contents($pipes[1]);
        self::assertSame(0, proc_close($process), $output . stream_get_contents($errors, null, 0));
        return $output;
    }
}
