<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Tests\Runtime\Support\Run;
use Holdoff\Tests\Runtime\Support\SiteTestCase;

final class LoadingTest extends SiteTestCase
{
    private const SCHED_OTHER = 0;
    private const SCHED_BATCH = 3;
    private const REPORT_LIBRARY = 'calls(); report(Holdoff\Internal\Extism\Runtime::current()->library->path);';
    private const REPORT_PROBLEM = <<<'PHP'
        try {
            calls();
        } catch (Holdoff\Exception\SetupException $problem) {
            report($problem->getMessage());
        }
        PHP;

    public function testUsesTheInstalledCopy(): void
    {
        self::assertSame($this->site->library(), $this->site->run(self::REPORT_LIBRARY)->json());
    }

    public function testTheVariableOutranksTheInstalledCopy(): void
    {
        $copy = "{$this->site->root}/my extism.so";
        copy($this->site->library(), $copy);

        self::assertSame($copy, $this->site->run(self::REPORT_LIBRARY, ['HOLDOFF_LIBEXTISM' => " $copy\r"])->json());
    }

    public function testUsesASystemCopyAlsoAfterAFork(): void
    {
        rename($this->site->library(), "{$this->site->root}/libextism.so");
        $code = 'calls(); if (pcntl_fork() === 0) { report(calls()); } else { pcntl_wait($status); }';
        $system = ['LD_LIBRARY_PATH' => $this->site->root];

        self::assertSame('libextism.so', $this->site->run(self::REPORT_LIBRARY, $system)->json());
        self::assertSame(1, $this->site->run($code, $system)->json());
    }

    public function testSaysHowToInstallAMissingLibrary(): void
    {
        unlink($this->site->library());
        $locator = "{$this->site->root}/pkg-php/src/Internal/Extism/Locator.php";
        // This machine may have a system copy.
        file_put_contents($locator, str_replace("libextism.so'", "libabsent.so'", file_get_contents($locator)));

        $message = $this->site->run(self::REPORT_PROBLEM)->json();

        self::assertStringContainsString('Run "vendor/bin/holdoff install"', $message);
        self::assertStringContainsString('libextism_sys.so: cannot open shared object file', $message);
    }

    /**
     * @testWith ["/no/such/libextism.so", "No such file"]
     *           ["libm.so.6", "is not a recent libextism"]
     */
    public function testRefusesAWrongVariableRatherThanUseAnotherCopy(string $path, string $cause): void
    {
        $message = $this->site->run(self::REPORT_PROBLEM, ['HOLDOFF_LIBEXTISM' => $path])->json();

        self::assertStringContainsString('Correct HOLDOFF_LIBEXTISM', $message);
        self::assertStringContainsString($cause, $message);
    }

    /**
     * @testWith [["-n"], "extension=ffi"]
     *           [["-d", "ffi.enable=false"], "ffi.enable = true"]
     */
    public function testSaysHowToTurnFfiOn(array $flags, string $remedy): void
    {
        self::assertStringContainsString($remedy, $this->site->run(self::REPORT_PROBLEM, phpFlags: $flags)->json());
    }

    public function testNamesAMissingOrDamagedEngine(): void
    {
        file_put_contents("{$this->site->root}/counter.wat", "\0asm cut short");
        self::assertStringContainsString('cannot start holdoff', $this->site->run(self::REPORT_PROBLEM)->json());

        unlink("{$this->site->root}/counter.wat");
        self::assertStringContainsString('Install the package again', $this->site->run(self::REPORT_PROBLEM)->json());
    }

    public function testExplainsALimitOnVirtualMemory(): void
    {
        $script = $this->site->script(self::REPORT_PROBLEM);
        $run = Run::of(['prlimit', '--as=4000000000', PHP_BINARY, $script], ['TMPDIR' => $this->site->temporary]);

        self::assertStringContainsString('ulimit -v', $run->json());
    }

    public function testAProgramThatReplacesThisOneDoesNotTrustItsAddresses(): void
    {
        // The note is named for the thread. Where addresses are not randomised, the new program's has the same name.
        $next = $this->site->script(<<<'PHP'
            $inherited = current(preg_grep('/^HOLDOFF_RUNTIME/', array_keys(getenv())));
            $thread = dechex((new Holdoff\Internal\Extism\Libc())->threadId());
            putenv(preg_replace('/[^_]+$/', $thread, $inherited) . '=' . getenv($inherited));
            report(calls());
            PHP);

        self::assertSame(1, $this->site->run("calls(); calls(); pcntl_exec(PHP_BINARY, ['$next']);")->json());
    }

    public function testOnlyLibextismsThreadsAreBatchThreads(): void
    {
        $policies = $this->site->run(<<<'PHP'
            calls();
            $policy = fn (string $thread) => (int) explode(' ', strrchr(file_get_contents("$thread/stat"), ')'))[39];
            report(array_count_values(array_map($policy, glob('/proc/self/task/*'))));
            PHP)->json();

        self::assertEqualsCanonicalizing([self::SCHED_OTHER, self::SCHED_BATCH], array_keys($policies));
        self::assertSame(1, $policies[self::SCHED_OTHER]);
    }

    public function testASignalThatIsBlockedLaterStaysBlocked(): void
    {
        $run = $this->site->run(<<<'PHP'
            pcntl_sigprocmask(SIG_SETMASK, [SIGUSR1]);
            calls();
            pcntl_sigprocmask(SIG_BLOCK, [SIGTERM], $before);
            posix_kill(getmypid(), SIGTERM);
            // Time for one of libextism's threads to take the signal, if any would.
            usleep(200_000);
            report([$before, pcntl_sigwaitinfo([SIGTERM])]);
            PHP);

        self::assertSame([[SIGUSR1], SIGTERM], $run->json());
    }
}
