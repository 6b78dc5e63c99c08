<?php

declare(strict_types=1);

namespace Holdoff\Store\Redis;

/** @internal What the Redis store needs of a client library. */
interface Connection
{
    /**
     * Runs a script that has one key and returns a list.
     *
     * @param 'eval'|'evalsha' $command
     * @param non-empty-list<string> $arguments The key, then the script's arguments.
     * @return array<mixed>
     * @throws ScriptError If Redis answers with an error.
     */
    public function run(string $command, string $script, array $arguments): array;

    /** @return list<\Closure(string, string...): mixed> For each server that holds keys, a way to command it. */
    public function masters(): array;
}
