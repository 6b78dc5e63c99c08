<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Internal\Plugin;
use Holdoff\Internal\PluginTrap;
use PHPUnit\Framework\TestCase;

final class PluginTest extends TestCase
{
    private const NOW = 1_800_000_000_000;

    public function testATrapLosesTheStateAndSaysSo(): void
    {
        $plugin = Plugin::instance(__DIR__ . '/fixtures/counter.wat');
        $plugin->step([]);
        $generation = $plugin->generation();

        self::assertInstanceOf(PluginTrap::class, self::thrownBy(fn () => $plugin->explain([])));

        self::assertNotSame($generation, $plugin->generation());
        self::assertSame(['calls' => 1], $plugin->step([]));
    }

    /** @dataProvider badQuestions */
    public function testBadInputIsRefusedAndLeavesThePluginAsItWas(array $question): void
    {
        $plugin = Plugin::instance();
        $generation = $plugin->generation();

        self::assertInstanceOf(\InvalidArgumentException::class, self::thrownBy(fn () => $plugin->explain($question)));

        self::assertSame($generation, $plugin->generation());
        self::assertSame('success', $plugin->explain(self::question())['action']);
    }

    /** @dataProvider badQuestions */
    public function testARefusalDoesNotCarryTheCredentialInItsTrace(array $question): void
    {
        $this->iniSet('zend.exception_ignore_args', '0');

        $refusal = self::thrownBy(fn () => Plugin::instance()->explain($question));

        $frames = array_filter($refusal->getTrace(), fn ($at) => str_contains($at['class'] ?? '', 'Holdoff\Internal'));
        self::assertNotEmpty($frames);
        self::assertStringNotContainsString('s3cret', $refusal->getMessage() . print_r($frames, true));
    }

    public static function badQuestions(): array
    {
        return [
            'by the engine' => [['now' => 'noon'] + self::question()],
            'by JSON' => [['now' => NAN] + self::question()],
        ];
    }

    public function testTakesBytesThatAreNotText(): void
    {
        $response = ['status' => 429, 'headers' => ['retry-after' => '7', 'via' => "caf\xE9"], 'body' => "\xFF\0"];

        self::assertEquals(7000, Plugin::instance()->explain(['response' => $response] + self::question())['waitMs']);
    }

    public function testWorksInsideAFiber(): void
    {
        $fiber = new \Fiber(fn () => Plugin::instance()->explain(self::question()));
        $fiber->start();

        self::assertSame('success', $fiber->getReturn()['action']);
    }

    private static function question(): array
    {
        return [
            'request' => ['method' => 'GET', 'url' => 'https://api.example/', 'headers' => ['x-api-key' => 's3cret']],
            'response' => ['status' => 200, 'headers' => ['server' => 'example'], 'body' => ''],
            'now' => self::NOW,
        ];
    }

    private static function thrownBy(\Closure $work): \Throwable
    {
        try {
            $work();
        } catch (\Throwable $thrown) {
            return $thrown;
        }
        self::fail('Nothing was thrown.');
    }
}
