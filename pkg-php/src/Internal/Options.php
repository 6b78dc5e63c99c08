<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * The engine judges options. This refuses only those that cannot be put to it, because JSON has no form for them.
 *
 * @internal
 */
final class Options
{
    /**
     * @return array<array-key, mixed> those that are set
     * @throws \InvalidArgumentException
     */
    public static function checked(#[\SensitiveParameter] mixed $options): array
    {
        if (!\is_array($options)) {
            $type = \get_debug_type($options);
            throw new \InvalidArgumentException("holdoff's options must be an array, not $type");
        }
        foreach (\array_keys($options) as $name) {
            if ($options[$name] === null) {
                unset($options[$name]);
            } elseif (\json_encode($options[$name], \JSON_INVALID_UTF8_SUBSTITUTE) === false) {
                throw new \InvalidArgumentException("Option \"$name\" must be made of finite numbers and text");
            }
        }
        return $options;
    }
}
