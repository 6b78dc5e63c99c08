<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * The engine crashed, and all that it knew is lost. The next call to the plugin gets a new one.
 *
 * @internal
 */
final class PluginTrap extends \RuntimeException
{
}
