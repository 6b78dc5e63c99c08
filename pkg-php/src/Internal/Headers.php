<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/** @internal */
final class Headers
{
    /**
     * @param iterable<array-key, string|array<string>> $headers values by name, or whole `name: value` lines
     * @return list<string>
     */
    public static function lines(#[\SensitiveParameter] iterable $headers): array
    {
        $lines = [];
        foreach ($headers as $name => $values) {
            if (\is_iterable($values)) {
                foreach ($values as $value) {
                    $lines[] = "$name: $value";
                }
            } else {
                $lines[] = \is_int($name) ? $values : "$name: $values";
            }
        }
        return $lines;
    }

    /**
     * The engine's form of headers.
     *
     * @param iterable<array-key, string|array<string>> $headers
     */
    public static function text(#[\SensitiveParameter] iterable $headers): string
    {
        return \implode("\n", self::lines($headers));
    }
}
