<?php

declare(strict_types=1);

namespace Holdoff\Internal;

use Holdoff\Exception\SetupException;
use Holdoff\Internal\Extism\Installer;
use Holdoff\Internal\Extism\Libc;
use Holdoff\Internal\Extism\Runtime;
use Holdoff\Internal\Extism\Wheel;

/**
 * vendor/bin/holdoff.
 *
 * @internal
 */
final class Command
{
    private const USAGE = <<<'TEXT'
        Usage:
          holdoff install            Download libextism with pip, check its checksum, and unpack it
          holdoff install FILE.whl   The same, from a file that was downloaded elsewhere
          holdoff check              Start the engine, and say which libextism runs it

        TEXT;

    /**
     * @param list<string> $arguments
     * @return int the exit status
     */
    public static function run(array $arguments): int
    {
        if (\array_intersect($arguments, ['help', '--help', '-h']) !== []) {
            echo self::USAGE;
            return 0;
        }
        try {
            if ($arguments === ['check']) {
                echo self::check(), "\n";
            } elseif (($arguments[0] ?? null) === 'install' && \count($arguments) <= 2) {
                echo self::install($arguments[1] ?? null), "\n";
            } else {
                \fwrite(\STDERR, self::USAGE);
                return 2;
            }
        } catch (SetupException $problem) {
            \fwrite(\STDERR, $problem->getMessage() . "\n");
            return 1;
        }
        return 0;
    }

    private static function install(?string $wheelFile): string
    {
        $wheel = Wheel::forThisMachine(new Libc()) ?? throw new SetupException(
            'There is no build of libextism for ' . \php_uname('m') . '. Build it, and set HOLDOFF_LIBEXTISM.',
        );
        $installer = new Installer($wheel);
        if ($wheelFile === null && $installer->isInstalled()) {
            return "libextism is already installed: {$wheel->library()}";
        }
        $installer->install($wheelFile);
        return "Installed libextism: {$wheel->library()}";
    }

    private static function check(): string
    {
        Plugin::instance();
        $library = Runtime::current()->library;
        return "holdoff runs on libextism {$library->version()}: $library->path";
    }
}
