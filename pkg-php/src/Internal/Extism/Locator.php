<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

use Holdoff\Exception\SetupException;

/**
 * Finds libextism and loads it for good.
 *
 * @internal
 */
final class Locator
{
    private const VARIABLE = 'HOLDOFF_LIBEXTISM';

    /**
     * A bare name goes to the system's loader, which may not search where Extism's own installer puts it.
     *
     * @var list<string>
     */
    private const SYSTEM_COPIES = \PHP_OS_FAMILY === 'Darwin'
        ? ['libextism.dylib', '/usr/local/lib/libextism.dylib', '/opt/homebrew/lib/libextism.dylib']
        : ['libextism.so', '/usr/local/lib/libextism.so'];

    /** @throws SetupException */
    public static function load(Libc $libc): Library
    {
        // Loaders of .env files often fill only $_ENV.
        $named = \trim(\getenv(self::VARIABLE) ?: $_ENV[self::VARIABLE] ?? '');
        if ($named !== '') {
            // The path is used again in later requests and in forks, whose working folder may differ.
            $path = \str_contains($named, '/') ? (@\realpath($named) ?: $named) : $named;
            return self::firstOf($libc, [$path], 'Correct ' . self::VARIABLE . ', or unset it.');
        }
        $wheel = Wheel::forThisMachine($libc);
        return self::firstOf(
            $libc,
            $wheel === null ? self::SYSTEM_COPIES : [$wheel->library(), ...self::SYSTEM_COPIES],
            'Run "vendor/bin/holdoff install", or set ' . self::VARIABLE . ' to the path of a copy.',
        );
    }

    /** @param list<string> $paths */
    private static function firstOf(Libc $libc, array $paths, string $remedy): Library
    {
        $failures = [];
        foreach ($paths as $path) {
            try {
                return Library::load($libc, $path);
            } catch (SetupException $failure) {
                $failures[] = $failure->getMessage();
            }
        }
        throw new SetupException("holdoff cannot load libextism. $remedy Tried:\n  " . \implode("\n  ", $failures));
    }
}
