<?php

declare(strict_types=1);

namespace Holdoff\Store\File;

/** @internal The text of a key's file. What is left of a longer record lies past the stated length. */
final class Record
{
    private const HEAD = '/^(holdoff1 (\d{1,10}) )(\d{1,16}) (\d{1,9})\n/';

    public static function encode(string $value, int $expiresAt): string
    {
        $checked = $expiresAt . ' ' . strlen($value) . "\n" . $value;
        return 'holdoff1 ' . crc32($checked) . ' ' . $checked;
    }

    /** The value, or null if it is damaged or has expired. */
    public static function decode(string $text, int $now): ?string
    {
        $match = [];
        if (preg_match(self::HEAD, $text, $match) !== 1) {
            return null;
        }
        [$head, $unchecked, $checksum, $expiresAt, $length] = $match;
        $record = substr($text, 0, strlen($head) + (int) $length);
        $intact = crc32(substr($record, strlen($unchecked))) === (int) $checksum;
        return $intact && $now < (int) $expiresAt ? substr($record, strlen($head)) : null;
    }
}
