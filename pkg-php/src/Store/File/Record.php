<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

/** @internal The text of a key's file. What is left of a longer record lies past the stated length. */
final class Record
{
    public static function encode(string $value, int $expiresAt): string
    {
        $checked = $expiresAt . ' ' . \strlen($value) . "\n" . $value;
        return 'holdoff1 ' . \crc32($checked) . ' ' . $checked;
    }

    /** The value, or null if it is damaged or has expired. */
    public static function decode(string $text, int $now): ?string
    {
        $head = (string) \strstr($text, "\n", before_needle: true);
        [, , $expiresAt, $length] = \explode(' ', $head, 4) + ['', '', '', ''];
        $value = \substr($text, \strlen($head) + 1, (int) $length);
        $intact = \str_starts_with($text, self::encode($value, (int) $expiresAt));
        return $intact && $now < (int) $expiresAt ? $value : null;
    }
}
