<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime\Support;

/** A deployed copy of holdoff that www-data can read, wherever the checkout is, with a temporary folder of its own. */
final class Site
{
    public const CHECKOUT = __DIR__ . '/../../../..';

    private const PRELUDE = <<<'PHP'
        <?php
        require __DIR__ . '/scripts/autoload.php';
        use Holdoff\Internal\Plugin;
        const COUNTER = __DIR__ . '/counter.wat';
        function report(mixed $value): void { echo json_encode($value); }
        function calls(string $wasm = COUNTER): int { return Plugin::instance($wasm)->step([])['calls']; }
        function memoryKb(): int {
            preg_match('/RssAnon:\s*(\d+)/', file_get_contents('/proc/self/status'), $match);
            return (int) $match[1];
        }

        PHP;

    public readonly string $root;
    public readonly string $temporary;
    private int $scripts = 0;

    public function __construct()
    {
        $this->root = realpath(sys_get_temp_dir()) . '/holdoff-site-' . bin2hex(random_bytes(4));
        $this->temporary = "$this->root/tmp";
        mkdir($this->temporary, recursive: true);
        Run::of([PHP_BINARY, 'pkg-php/bin/holdoff', 'install'], folder: self::CHECKOUT)->orFail();
        Run::of(['cp', '-R', '--parents', 'pkg-php', 'scripts', $this->root], folder: self::CHECKOUT)->orFail();
        copy(__DIR__ . '/../fixtures/counter.wat', "$this->root/counter.wat");
        Run::of(['chmod', '-R', 'a+rX,go-w', $this->root])->orFail();
        chmod($this->temporary, 0o1777);
    }

    /** Saves code as a script that has the prelude's helpers, and returns its path. */
    public function script(string $code): string
    {
        $file = "$this->root/script-" . ++$this->scripts . '.php';
        file_put_contents($file, self::PRELUDE . $code);
        chmod($file, 0o644);
        // OPcache leaves a file that has only just been written uncached.
        touch($file, time() - 60);
        return $file;
    }

    public function run(string $code, array $environment = [], array $phpFlags = []): Run
    {
        $environment += ['TMPDIR' => $this->temporary, 'HOLDOFF_LIBEXTISM' => ''];
        return Run::of([PHP_BINARY, '-d', 'error_reporting=-1', ...$phpFlags, $this->script($code)], $environment);
    }

    public function library(): string
    {
        return glob("$this->root/pkg-php/lib/*/extism_sys/libextism_sys.*")[0];
    }

    public function remove(): void
    {
        Run::of(['rm', '-rf', $this->root])->orFail();
    }
}
