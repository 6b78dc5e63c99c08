<?php

declare(strict_types=1);

namespace Holdoff\Store;

/** The store of a client that was given none: files, unless `HOLDOFF_STORE` is `memory`. */
final class DefaultStore
{
    private static ?MemoryStore $memory = null;
    private static ?FileStore $files = null;
    private static ?string $filesSetting = null;

    public static function resolve(): Store|MemoryStore
    {
        $setting = self::setting();
        if (\strtolower($setting) === 'memory') {
            return self::$memory ??= new MemoryStore();
        }
        if (self::$files === null || self::$filesSetting !== $setting) {
            [self::$files, self::$filesSetting] = [new FileStore(), $setting];
        }
        return self::$files;
    }

    /** @internal The folder that `HOLDOFF_STORE` names, if it names one. */
    public static function folder(): ?string
    {
        $setting = self::setting();
        return \in_array(\strtolower($setting), ['', 'memory'], true) ? null : $setting;
    }

    private static function setting(): string
    {
        // Loaders of .env files often fill only $_ENV.
        $setting = \getenv('HOLDOFF_STORE');
        return \trim($setting === false ? $_ENV['HOLDOFF_STORE'] ?? '' : $setting);
    }
}
