<?php

declare(strict_types=1);

namespace Holdoff\Internal;

use Holdoff\Internal\Scheduling\Scheduler;

/**
 * One Holdoff object as its engine knows it: a client, in the protocol's terms. Its calls keep it alive.
 *
 * @internal
 */
final class Session
{
    public readonly int $id;
    private readonly mixed $profile;

    /** @param array<array-key, mixed> $options */
    public function __construct(
        public readonly Scheduler $scheduler,
        #[\SensitiveParameter] array $options,
        public readonly ?Listener $listener,
    ) {
        $this->profile = $options['profile'] ?? null;
        $this->id = $scheduler->open($options);
    }

    public function __destruct()
    {
        $this->scheduler->close($this->id);
    }

    /**
     * @param array<string, mixed> $question
     * @return array<string, mixed>
     */
    public function explain(#[\SensitiveParameter] array $question): array
    {
        $question['now'] ??= $this->scheduler->clock->wall();
        $question['profile'] ??= $this->profile;
        foreach (['request', 'response'] as $message) {
            // PHP cannot tell an empty map from an empty list.
            if (($question[$message]['headers'] ?? null) === []) {
                $question[$message]['headers'] = new \stdClass();
            }
        }
        return Plugin::instance()->explain(Options::checked($question));
    }
}
