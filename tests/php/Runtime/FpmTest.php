<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Internal\Extism\Runtime;
use Holdoff\Tests\Runtime\Support\Fpm;
use Holdoff\Tests\Runtime\Support\Site;
use Holdoff\Tests\Runtime\Support\SiteTestCase;

final class FpmTest extends SiteTestCase
{
    private ?Fpm $fpm = null;
    private string $count;

    protected function setUp(): void
    {
        parent::setUp();
        $this->count = $this->site->script('report(calls($_GET["wasm"] ?? COUNTER));');
    }

    protected function tearDown(): void
    {
        $log = (string) $this->fpm?->stop();
        parent::tearDown();
        self::assertDoesNotMatchRegularExpression('/panicked|on signal \d+ \(SIG(ABRT|SEGV|ILL|BUS)/', $log);
    }

    public function testStockSettingsGetTheLineToAdd(): void
    {
        $this->fpm = new Fpm($this->site, poolLines: []);

        $this->expectExceptionMessage('Add "' . Fpm::ALLOW_FFI . '"');
        $this->fpm->get($this->count);
    }

    public function testThePluginLivesAsLongAsTheWorker(): void
    {
        $this->fpm = new Fpm($this->site, [Fpm::ALLOW_FFI, 'pm.max_requests = 3']);

        self::assertSame([1, 2, 3, 1, 2, 3, 1], $this->counts(7));
    }

    public function testWwwDataHasACodeCacheThoughItsHomeIsReadOnly(): void
    {
        $this->requireRoot();
        $this->fpm = new Fpm($this->site);

        $user = $this->fpm->get($this->site->script('calls(); report(posix_geteuid());'));

        self::assertSame(posix_getpwnam('www-data')['uid'], $user);
        self::assertNotEmpty(glob("{$this->site->temporary}/holdoff-code-$user/compiled/modules/*/*"));
    }

    public function testWorksUnderOpenBasedirAndWithoutPutenv(): void
    {
        $this->fpm = new Fpm($this->site, [
            Fpm::ALLOW_FFI,
            "php_admin_value[open_basedir] = {$this->site->root}",
            'php_admin_value[disable_functions] = putenv,proc_open,exec,dl',
        ]);

        self::assertSame([1, 2], $this->counts(2));
    }

    public function testAReloadStartsAnew(): void
    {
        $this->fpm = new Fpm($this->site);
        $this->counts(2);
        $this->fpm->reload();

        self::assertSame([1, 2], $this->counts(2));
    }

    public function testATrapCostsOneCallAndNotTheWorker(): void
    {
        $this->fpm = new Fpm($this->site);
        $trap = $this->site->script('
            try {
                Plugin::instance(COUNTER)->explain([]);
            } catch (Holdoff\Internal\PluginTrap) {
                report(getmypid());
            }
        ');
        $this->counts(2);

        $worker = $this->fpm->get($trap);

        self::assertSame([1, 2], $this->counts(2));
        self::assertSame($worker, $this->fpm->get($trap));
    }

    public function testARequestThatRunsOutOfTimeLeavesThePluginUsable(): void
    {
        $this->fpm = new Fpm($this->site);
        $endless = $this->site->script('
            error_reporting(0);
            register_shutdown_function(fn () => report(error_get_last()["message"]));
            calls();
            set_time_limit(1);
            while (calls());
        ');

        self::assertStringContainsString('Maximum execution time', $this->fpm->get($endless));
        [$first, $second] = $this->counts(2);
        self::assertGreaterThan(2, $first);
        self::assertSame($first + 1, $second);
    }

    public function testADeployOverTheOldFilesTakesEffectAtOnce(): void
    {
        $this->fpm = new Fpm($this->site);
        $this->counts(2);
        $wasm = "{$this->site->root}/counter.wat";
        $countingFrom70 = str_replace('(mut i32) (i32.const 0)', '(mut i32) (i32.const 70)', file_get_contents($wasm));

        file_put_contents($wasm, $countingFrom70);

        self::assertSame([71, 72], $this->counts(2));
    }

    public function testTwoApplicationsInOnePoolEachKeepTheirOwnPluginOnOneLibrary(): void
    {
        $this->fpm = new Fpm($this->site);
        $other = new Site();
        $theirs = $other->script('
            $calls = calls();
            preg_match_all("~/\S*libextism\S*~", file_get_contents("/proc/self/maps"), $libraries);
            report([$calls, array_unique($libraries[0])]);
        ');
        try {
            self::assertSame([1, 2], $this->counts(2));
            self::assertSame([1, [$this->site->library()]], $this->fpm->get($theirs));
            self::assertSame([3], $this->counts(1));

            // The release that brought the library is cleaned away.
            unlink($library = $this->site->library());
            self::assertSame([2, [$library]], $this->fpm->get($theirs));
        } finally {
            $other->remove();
        }
    }

    public function testOnlyThePluginsOfTheLatestDeploysAreKept(): void
    {
        $this->fpm = new Fpm($this->site);
        $release = fn (int $number) => ['wasm' => "{$this->site->root}/release-$number.wat"];
        foreach (range(0, Runtime::MAX_PLUGINS) as $number) {
            copy("{$this->site->root}/counter.wat", $release($number)['wasm']);
            $this->fpm->get($this->count, $release($number));
        }

        self::assertSame(2, $this->fpm->get($this->count, $release(1)));
        self::assertSame(1, $this->fpm->get($this->count, $release(0)));
    }

    private function counts(int $requests): array
    {
        return array_map(fn () => $this->fpm->get($this->count), range(1, $requests));
    }
}
