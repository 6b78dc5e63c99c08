<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Tests\Runtime\Support\SiteTestCase;

final class CodeCacheTest extends SiteTestCase
{
    private string $cache;

    protected function setUp(): void
    {
        parent::setUp();
        $this->cache = "{$this->site->temporary}/holdoff-code-" . posix_geteuid();
    }

    public function testKeepsNativeCodeInAPrivateFolderAndUsesItAgain(): void
    {
        $this->assertWorks('umask(0);');
        $inodes = array_map(fileinode(...), $this->compiled($this->cache));
        $this->assertWorks();
        clearstatcache();

        self::assertSame(0o700, fileperms($this->cache) & 0o777);
        self::assertNotEmpty($inodes);
        self::assertSame($inodes, array_map(fileinode(...), $this->compiled($this->cache)));
    }

    public function testAvoidsAFolderThatOthersCanWriteTo(): void
    {
        mkdir($this->cache);
        chmod($this->cache, 0o777);

        $this->assertWorksWithout($this->cache);
    }

    public function testAvoidsAFolderThatAnotherUserMade(): void
    {
        $this->requireRoot();
        mkdir($this->cache, 0o700);
        chown($this->cache, 'nobody');

        $this->assertWorksWithout($this->cache);
    }

    public function testAvoidsALink(): void
    {
        mkdir("{$this->site->root}/elsewhere", 0o700);
        symlink("{$this->site->root}/elsewhere", $this->cache);

        $this->assertWorksWithout("{$this->site->root}/elsewhere");
    }

    /**
     * @testWith ["/tmp"]
     *           [""]
     */
    public function testAvoidsAPlaceWhereOthersCouldSwapTheFolder(string $ancestor): void
    {
        chmod($this->site->root . $ancestor, 0o777);

        $this->assertWorksWithout($this->site->temporary);
    }

    public function testWorksWithNoTemporaryFolderAndNoHome(): void
    {
        $this->assertWorks(environment: ['TMPDIR' => '/no/such/folder', 'HOME' => '/dev/null']);
    }

    public function testWorksWhenTheCacheCannotBeMade(): void
    {
        mkdir($this->cache, 0o700);
        touch("$this->cache/compiled");

        $this->assertWorks();
    }

    public function testWorksWhenTheCacheIsDamaged(): void
    {
        $this->assertWorks();
        foreach (["$this->cache/cache.toml", ...$this->compiled($this->cache)] as $file) {
            file_put_contents($file, substr(file_get_contents($file), 0, 20));
        }

        $this->assertWorks();
    }

    public function testFollowsTheUsersOwnConfiguration(): void
    {
        $configuration = "{$this->site->root}/mine.toml";
        file_put_contents($configuration, "[cache]\ndirectory = '{$this->site->root}/compiled'");

        $this->assertWorks(environment: ['EXTISM_CACHE_CONFIG' => $configuration]);

        self::assertNotEmpty($this->compiled($this->site->root));
        self::assertDirectoryDoesNotExist($this->cache);
    }

    private function assertWorks(string $before = '', array $environment = []): void
    {
        $run = $this->site->run($before . 'report([calls(), getenv("EXTISM_CACHE_CONFIG")]);', $environment);
        self::assertSame([1, $environment['EXTISM_CACHE_CONFIG'] ?? false], $run->json());
    }

    private function assertWorksWithout(string $folder): void
    {
        $this->assertWorks();
        self::assertSame([], glob("$folder/*"));
    }

    private function compiled(string $cache): array
    {
        return preg_grep('/\.[^\/]*$/', glob("$cache/compiled/modules/*/*"), PREG_GREP_INVERT);
    }
}
