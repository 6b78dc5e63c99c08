<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

/**
 * Where an attempt stands with the engine.
 *
 * @internal
 */
enum Stage
{
    /** The engine has heard nothing of it. */
    case Sent;
    /** The engine has its headers or its error. */
    case Reported;
    /** The engine waits for the start of its body. */
    case Showing;
    /** It will probably be sent again. */
    case Held;
    /** It is the caller's. */
    case Kept;
    case Dropped;
}
