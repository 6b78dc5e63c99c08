<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

/**
 * The folder in which libextism keeps the engine as native code, so that only the first process has to compile it.
 * Whoever can write there can run code as this user, so it is used only if nobody else can.
 *
 * @internal
 */
final class CodeCache
{
    private const TYPE_AND_SHARED_ACCESS = 0o170077;
    private const PRIVATE_FOLDER = 0o040000;
    private const WRITABLE_BY_OTHERS = 0o022;
    private const STICKY = 0o1000;

    /** The path of a wasmtime cache configuration, or '' if there is no safe place for a cache. */
    public static function configuration(int $user): string
    {
        $temporary = @\realpath(\sys_get_temp_dir());
        if ($temporary === false || !self::protectsItsEntries($temporary, $user)) {
            return '';
        }
        $folder = "$temporary/holdoff-code-$user";
        @\mkdir($folder, 0o700);
        if (!self::isPrivate($folder, $user)) {
            return '';
        }

        $directory = \json_encode("$folder/compiled", \JSON_UNESCAPED_SLASHES | \JSON_UNESCAPED_UNICODE);
        // At a higher level, some worker would later spend seconds and memory on compressing the cache again.
        $toml = "[cache]\ndirectory = $directory\nbaseline-compression-level = 3\noptimized-compression-level = 3\n";
        $file = "$folder/cache.toml";
        return @\file_get_contents($file) === $toml || self::replace($file, $toml) ? $file : '';
    }

    private static function isPrivate(string $folder, int $user): bool
    {
        \clearstatcache();
        $status = @\lstat($folder);
        return $status !== false
            && $status['uid'] === $user
            && ($status['mode'] & self::TYPE_AND_SHARED_ACCESS) === self::PRIVATE_FOLDER;
    }

    /** Whether no other user can swap what is in this folder, or the folder itself, for their own. */
    private static function protectsItsEntries(string $folder, int $user): bool
    {
        $status = @\stat($folder);
        return $status !== false
            && \in_array($status['uid'], [0, $user], true)
            && (($status['mode'] & self::WRITABLE_BY_OTHERS) === 0 || ($status['mode'] & self::STICKY) !== 0)
            && ($folder === '/' || self::protectsItsEntries(\dirname($folder), $user));
    }

    /** Other processes may be reading the file, so it appears whole or not at all. */
    private static function replace(string $file, string $text): bool
    {
        $draft = "$file." . \bin2hex(\random_bytes(4));
        if (@\file_put_contents($draft, $text) === \strlen($text) && @\rename($draft, $file)) {
            return true;
        }
        @\unlink($draft);
        return false;
    }
}
