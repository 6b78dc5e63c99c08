<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Internal\Extism\Libc;
use Holdoff\Internal\Extism\Wheel;
use Holdoff\Tests\Runtime\Support\Run;
use Holdoff\Tests\Runtime\Support\SiteTestCase;

/** PackagingTest has the installer download with pip. */
final class InstallerTest extends SiteTestCase
{
    public function testInstallsAWheelThatWasDownloadedElsewhereForAllToReadAndNoneToChange(): void
    {
        $platform = Wheel::forThisMachine(new Libc())->platform;
        Run::of([
            'python3', '-m', 'pip', 'download', '--no-deps', '--only-binary=:all:', '--platform', $platform,
            '--dest', $this->site->temporary, Wheel::REQUIREMENT,
        ])->orFail();
        $library = $this->site->library();
        file_put_contents($library, 'damaged');

        $umask = umask(0o077);
        $run = $this->holdoff(['install', glob("{$this->site->temporary}/*.whl")[0]]);
        umask($umask);

        self::assertSame("Installed libextism: $library\n", $run->orFail()->output);
        self::assertSame(["{$this->site->root}/pkg-php/lib/$platform"], glob("{$this->site->root}/pkg-php/lib/*"));
        foreach ([$library, dirname($library), dirname($library, 2)] as $path) {
            self::assertSame(0o755, fileperms($path) & 0o777, $path);
        }
        self::assertSame(1, $this->site->run('report(calls());')->json());
    }

    public function testRefusesAWheelWithAnotherChecksumAndKeepsWhatItHas(): void
    {
        $wheel = "{$this->site->temporary}/other.whl";
        file_put_contents($wheel, 'not the pinned build');

        $run = $this->holdoff(['install', $wheel]);

        self::assertSame(1, $run->status);
        self::assertStringContainsString('does not have the checksum', $run->errors);
        self::assertCount(1, glob("{$this->site->root}/pkg-php/lib/*"));
        self::assertSame(1, $this->site->run('report(calls());')->json());
    }

    public function testNeedsNoPipOnceInstalled(): void
    {
        self::assertStringContainsString('already installed', $this->holdoff(['install'])->orFail()->output);
    }

    public function testSaysWhatToDoWithoutPip(): void
    {
        unlink($this->site->library());

        $run = $this->holdoff(['install']);

        self::assertSame(1, $run->status);
        self::assertStringContainsString('pip download --no-deps', $run->errors);
        self::assertStringContainsString('holdoff install FILE.whl', $run->errors);
    }

    /**
     * @testWith [[], 2, "Usage"]
     *           [["instal"], 2, "Usage"]
     *           [["install", "absent.whl"], 1, "Cannot read absent.whl"]
     */
    public function testRefusesBadArguments(array $arguments, int $status, string $message): void
    {
        $run = $this->holdoff($arguments);

        self::assertSame($status, $run->status);
        self::assertStringContainsString($message, $run->errors);
    }

    /** Runs the command on a machine that has no Python. */
    private function holdoff(array $arguments): Run
    {
        $command = "{$this->site->root}/pkg-php/bin/holdoff";
        return Run::of(['env', 'PATH=/no/such/folder', PHP_BINARY, $command, ...$arguments]);
    }
}
