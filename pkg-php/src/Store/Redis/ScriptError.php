<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

/** @internal Redis answered a script with an error. The message is Redis's own. */
final class ScriptError extends \RuntimeException
{
}
