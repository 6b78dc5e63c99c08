<?php

declare(strict_types=1);

namespace Holdoff\Exception;

/**
 * holdoff ended a call without ever sending it. Each client has its own class for this, of the kind that its users
 * already catch for a failed connection.
 *
 * @property-read string $reason one of the reasons in docs/options.md
 * @property-read int|null $retryAt when to come back, in milliseconds since the epoch
 */
interface NotSent extends \Throwable
{
}
