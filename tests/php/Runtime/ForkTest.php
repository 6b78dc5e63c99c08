<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Tests\Runtime\Support\SiteTestCase;

final class ForkTest extends SiteTestCase
{
    /** inChild() runs a function in a fork, and returns the exit status, or the signal that killed it. */
    private const IN_CHILD = <<<'PHP'
        function inChild(Closure $work): int|string {
            $child = pcntl_fork();
            if ($child === 0) {
                exit($work());
            }
            pcntl_waitpid($child, $status);
            return pcntl_wifexited($status) ? pcntl_wexitstatus($status) : 'signal ' . pcntl_wtermsig($status);
        }
        PHP;

    public function testChildrenForkedBeforeFirstUseEachWork(): void
    {
        self::assertSame([3, 3, 1], $this->forking('
            $work = fn () => calls() + calls();
            report([inChild($work), inChild($work), calls()]);
        '));
    }

    public function testAChildThatNeverCallsExitsWithItsOwnStatus(): void
    {
        self::assertSame([0, 42], $this->forking('calls(); report([inChild(fn () => 0), inChild(fn () => 42)]);'));
    }

    public function testAChildStartsAnewAndTheParentGoesOn(): void
    {
        self::assertSame(['calls' => 1, 'generations' => 1, 'parent' => [3, 0]], $this->forking('
            calls();
            calls();
            report([
                "calls" => inChild(calls(...)),
                "generations" => inChild(Plugin::instance(COUNTER)->generation(...)),
                "parent" => [calls(), Plugin::instance(COUNTER)->generation()],
            ]);
        '));
    }

    public function testGrandchildrenWorkToo(): void
    {
        self::assertSame([21, 5], $this->forking('
            calls();
            report([
                inChild(fn () => calls() + 10 * inChild(fn () => calls() + inChild(calls(...)))),
                inChild(fn () => calls() * inChild(fn () => 5)),
            ]);
        '));
    }

    public function testAChildCanCompileAfterItsParentDid(): void
    {
        $noCache = ['TMPDIR' => '/no/such/folder'];

        self::assertSame(1, $this->forking('calls(); report(inChild(calls(...)));', $noCache));
    }

    public function testAChildSurvivesATrap(): void
    {
        self::assertSame(1, $this->forking('
            calls();
            report(inChild(function () {
                try {
                    Plugin::instance(COUNTER)->explain([]);
                } catch (Holdoff\Internal\PluginTrap) {
                    return calls();
                }
                return 99;
            }));
        '));
    }

    public function testCallsInAChildDoNotLeak(): void
    {
        // On the parent's copy of libextism, these calls would leak 5 MB.
        $grownMegabytes = $this->forking('
            calls();
            report(inChild(function () {
                calls();
                $before = memoryKb();
                for ($call = 0; $call < 50_000; $call++) {
                    calls();
                }
                return intdiv(max(0, memoryKb() - $before), 1024);
            }));
        ');

        self::assertContains($grownMegabytes, [0, 1]);
    }

    public function testAChildStillRunsItsShutdownFunctionsAndDestructors(): void
    {
        self::assertSame(['shutdown', 'destructor', 7], $this->forking('
            calls();
            echo "[";
            $status = inChild(function () {
                $GLOBALS["object"] = new class { function __destruct() { echo \'"destructor",\'; } };
                register_shutdown_function(fn () => print(\'"shutdown",\'));
                return 7;
            });
            echo "$status]";
        '));
    }

    public function testAChildKeepsTheStatusThatAnEarlierShutdownFunctionGivesIt(): void
    {
        self::assertSame(9, $this->forking('
            $parent = getmypid();
            register_shutdown_function(fn () => getmypid() === $parent || exit(9));
            calls();
            report(inChild(fn () => 0));
        '));
    }

    public function testAChildThatDiesOfAFatalErrorHasPhpsStatus(): void
    {
        self::assertSame(255, $this->forking('
            calls();
            error_reporting(0);
            ini_set("memory_limit", "8M");
            report(inChild(fn () => str_repeat("x", 16 << 20)));
        '));
    }

    private function forking(string $code, array $environment = []): mixed
    {
        return $this->site->run(self::IN_CHILD . $code, $environment)->json();
    }
}
