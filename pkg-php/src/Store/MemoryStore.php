<?php

declare(strict_types=1);

namespace Holdoff\Store;

/** Shares nothing with other processes. The clients that are given one instance share an engine of their own. */
final class MemoryStore
{
    public function name(): string
    {
        return 'memory';
    }
}
