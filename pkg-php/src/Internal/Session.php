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
    private ?int $id;

    /** @param array<array-key, mixed> $options */
    public function __construct(
        public readonly Scheduler $scheduler,
        #[\SensitiveParameter] private readonly array $options,
        public readonly ?Listener $listener,
    ) {
        $this->id = $scheduler->open($options);
    }

    public function __destruct()
    {
        $this->scheduler->close($this->id());
        $this->id = null;
    }

    /** As a script ends, a destructor of the user's can make a call after this object's own has run. */
    public function id(): int
    {
        return $this->id ??= $this->scheduler->open($this->options);
    }

    /**
     * @param array<string, mixed> $question
     * @return array<string, mixed>
     */
    public function explain(#[\SensitiveParameter] array $question): array
    {
        $question['now'] ??= $this->scheduler->clock->wall();
        $question['profile'] ??= $this->options['profile'] ?? null;
        /** @var array<string, mixed> $question */
        $question = Options::checked($question);
        foreach (['request', 'response'] as $message) {
            // PHP cannot tell an empty map from an empty list.
            if (\is_array($question[$message] ?? null) && ($question[$message]['headers'] ?? null) === []) {
                unset($question[$message]['headers']);
            }
        }
        return Plugin::instance()->explain($question);
    }
}
