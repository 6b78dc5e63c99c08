<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime;

use Holdoff\Tests\Runtime\Support\Mock;
use Holdoff\Tests\Runtime\Support\Run;
use Holdoff\Tests\Runtime\Support\Site;
use PHPUnit\Framework\TestCase;

/** Installs the working tree as users would, far from the checkout. Debian's libraries stand in for the registry. */
final class PackagingTest extends TestCase
{
    /** Each has its version and folder. Debian keeps Guzzle's promises and messages inside Guzzle's folder. */
    private const DEPENDENCIES = [
        'psr/http-client' => ['1.0.1', 'Psr/Http/Client'],
        'psr/http-message' => ['1.0.1', 'Psr/Http/Message'],
        'psr/log' => ['1.1.4', 'Psr/Log'],
        'guzzlehttp/guzzle' => ['7.4.5', 'GuzzleHttp'],
    ];

    private const FOR_PHP_USERS = '~^(composer\.json|README\.md|LICENSE-\w+|'
        . 'pkg-php/(holdoff\.wasm|preload\.php|bin/holdoff|src/.+\.php))$~';

    private static string $root;

    public static function setUpBeforeClass(): void
    {
        self::$root = realpath(sys_get_temp_dir()) . '/holdoff-packaging-' . bin2hex(random_bytes(4));
        mkdir(self::$root . '/repository', recursive: true);
        self::commitWorkingTree(self::$root . '/repository');
        foreach (self::DEPENDENCIES as $name => [$version, $library]) {
            $folder = self::$root . "/dependencies/$name";
            mkdir($folder, recursive: true);
            Run::of(['cp', '-RL', "/usr/share/php/$library", "$folder/src"])->orFail();
            $autoload = ['psr-4' => [strtr("$library/", '/', '\\') => 'src']];
            file_put_contents("$folder/composer.json", json_encode(compact('name', 'version', 'autoload')));
        }
    }

    public static function tearDownAfterClass(): void
    {
        Run::of(['rm', '-rf', self::$root])->orFail();
    }

    public function testTheMainJobRunsAfterAnInstallFromGit(): void
    {
        $application = self::install('from-git', ['type' => 'vcs', 'url' => self::$root . '/repository']);

        self::assertRunsTheMainJob($application);
    }

    public function testTheMainJobRunsAfterAnInstallFromAnArchiveThatHoldsOnlyWhatUsersNeed(): void
    {
        self::composer(self::$root . '/repository', 'archive', '--format=zip', '--dir=../archives');

        $application = self::install('from-archive', ['type' => 'artifact', 'url' => self::$root . '/archives']);

        $files = self::lines(['find', "$application/vendor/holdoff/holdoff", '-type', 'f', '-printf', '%P\n']);
        self::assertSame([], preg_grep(self::FOR_PHP_USERS, $files, PREG_GREP_INVERT));
        self::assertContains('LICENSE-MIT', $files);
        self::assertRunsTheMainJob($application);

        self::composer($application, 'reinstall', 'holdoff/holdoff');
        $check = Run::of(['vendor/bin/holdoff', 'check'], self::environment(), $application)->orFail();
        self::assertStringContainsString("$application/vendor/holdoff/libextism/", $check->output);
    }

    public function testAGitHostsArchiveHoldsBothPackagesAndNoMore(): void
    {
        $git = ['git', '-C', self::$root . '/repository'];
        Run::of([...$git, 'archive', '--output', self::$root . '/host.tar', 'HEAD'])->orFail();

        $files = preg_grep('~[^/]$~', self::lines(['tar', '--list', '--file', self::$root . '/host.tar']));

        $all = self::lines([...$git, 'ls-files']);
        $forNodeUsers = preg_grep('~^(package\.json$|pkg-js/|profiles/)~', $all);
        self::assertEqualsCanonicalizing([...preg_grep(self::FOR_PHP_USERS, $all), ...$forNodeUsers], $files);
    }

    private static function assertRunsTheMainJob(string $application): void
    {
        $mock = new Mock('--limit', '30', '--window-ms', '1000', '--fault-rate', '0.05');
        copy(__DIR__ . '/fixtures/main-job.php', "$application/job.php");

        $job = Run::of([PHP_BINARY, 'job.php', $mock->url], self::environment(), $application)->json();

        self::assertSame([[], []], [$job['failures'], $job['foreignFiles']]);
        self::assertStringStartsWith("$application/vendor/holdoff/libextism/", $job['library']);
        self::assertSame(90, $mock->counts()['served']);
        self::assertLessThanOrEqual(2, $mock->counts()['refused']);
    }

    /** Follows docs/php.md, and returns the application's folder. */
    private static function install(string $name, array $repository): string
    {
        $application = self::$root . "/$name";
        mkdir($application);
        file_put_contents("$application/composer.json", json_encode([
            'repositories' => [
                $repository,
                ['type' => 'path', 'url' => self::$root . '/dependencies/*/*', 'options' => ['symlink' => false]],
                ['packagist' => false],
            ],
            'scripts' => ['post-autoload-dump' => 'holdoff install'],
        ]));
        self::composer($application, 'require', '--no-audit', 'holdoff/holdoff:@dev', 'guzzlehttp/guzzle');
        return $application;
    }

    private static function commitWorkingTree(string $repository): void
    {
        $listing = ['git', 'ls-files', '--cached', '--others', '--exclude-per-directory=.gitignore'];
        $files = self::lines($listing, Site::CHECKOUT);
        $present = array_filter($files, fn (string $file) => is_file(Site::CHECKOUT . "/$file"));
        Run::of(['cp', '--parents', ...$present, $repository], folder: Site::CHECKOUT)->orFail();

        $git = ['git', '-C', $repository, '-c', 'user.name=test', '-c', 'user.email=test@example.com'];
        foreach ([['init'], ['add', '.'], ['commit', '--message', 'Release']] as $command) {
            Run::of([...$git, ...$command], ['GIT_CONFIG_GLOBAL' => '/dev/null'])->orFail();
        }
    }

    private static function composer(string $folder, string ...$arguments): void
    {
        Run::of(['composer', '--no-interaction', ...$arguments], self::environment(), $folder)->orFail();
    }

    private static function environment(): array
    {
        return [
            'COMPOSER_HOME' => self::$root . '/composer',
            'COMPOSER_ALLOW_SUPERUSER' => '1',
            'HOLDOFF_LIBEXTISM' => '',
            'HOLDOFF_STORE' => self::$root . '/store',
        ];
    }

    private static function lines(array $command, ?string $folder = null): array
    {
        return explode("\n", trim(Run::of($command, folder: $folder)->orFail()->output));
    }
}
