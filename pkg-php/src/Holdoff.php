<?php

declare(strict_types=1);

namespace Holdoff;

use Holdoff\Exception\SetupException;
use Holdoff\Internal\Listener;
use Holdoff\Internal\Options;
use Holdoff\Internal\Outcomes;
use Holdoff\Internal\Scheduling\Schedulers;
use Holdoff\Internal\Session;
use Holdoff\Internal\Shapes;
use Holdoff\Store\MemoryStore;
use Holdoff\Store\Store;
use Psr\Log\LoggerInterface;

/**
 * A set of options, and the way to what holdoff knows. Give it to the adapter for your HTTP client. All objects on
 * one store share their queue and their knowledge of limits, so it costs little to make several.
 *
 * @phpstan-import-type Outcome from Shapes
 * @phpstan-import-type Limits from Shapes
 */
final class Holdoff
{
    /** @internal */
    public readonly Session $session;

    /**
     * docs/options.md gives the meaning and default of each option.
     *
     * @param string|array<string, mixed>|null $profile a built-in name, or your own profile
     * @param array{requests?: int, perMs?: int|float, concurrency?: int}|null $limit
     * @param (callable(array<string, mixed>): mixed)|null $onEvent
     * @throws \InvalidArgumentException for an option that is unknown or out of range
     * @throws SetupException
     */
    public function __construct(
        string|array|null $profile = null,
        Store|MemoryStore|null $store = null,
        ?int $retries = null,
        int|float|null $maxWaitMs = null,
        int|float|null $deadlineMs = null,
        int|float|null $timeoutMs = null,
        ?array $limit = null,
        #[\SensitiveParameter] ?string $account = null,
        ?callable $onEvent = null,
        ?LoggerInterface $logger = null,
        mixed ...$unknown,
    ) {
        $options = [
            'profile' => $profile,
            'retries' => $retries,
            'maxWaitMs' => $maxWaitMs,
            'deadlineMs' => $deadlineMs,
            'timeoutMs' => $timeoutMs,
            'limit' => $limit,
            'account' => $account,
        ];
        $this->session = new Session(
            Schedulers::for($store),
            Options::checked($options + $unknown),
            $onEvent === null && $logger === null ? null : new Listener($onEvent, $logger),
        );
    }

    /**
     * For an application's tests. It knows nothing at first and shares nothing, and its waits take no real time.
     * It takes the constructor's options, except `store`.
     */
    public static function forTests(mixed ...$options): self
    {
        return new self(...$options, store: Schedulers::storeOnVirtualTime());
    }

    /**
     * How the call ended that gave this response or threw this exception, or one that it wraps.
     *
     * @return Outcome|null null if it did not come through holdoff
     */
    public function outcome(object $responseOrError): ?array
    {
        return Outcomes::of($responseOrError);
    }

    /**
     * What is known of each limit, and how many calls wait on it.
     *
     * @return Limits
     */
    public function limits(): array
    {
        return $this->session->scheduler->limits();
    }

    /** Forgets all that is known of limits, for every process that shares the store. */
    public function reset(): void
    {
        $this->session->scheduler->reset();
    }

    /**
     * Judges one answer as if to a first attempt. It sends nothing and remembers nothing.
     *
     * @param array{method?: string, url: string, headers?: array<string, string|list<string>>, body?: string} $request
     * @param array{status: int, headers?: array<string, string|list<string>>, body?: string}|null $response
     * @param 'connect'|'timeout'|'reset'|null $error in place of a response
     * @param int|float|null $now milliseconds since the epoch
     * @param string|array<string, mixed>|null $profile in place of this object's
     * @return array<string, mixed> action, reason, code, waitMs, limit, remaining and resetInMs
     */
    public function explain(
        #[\SensitiveParameter] array $request,
        ?array $response = null,
        ?string $error = null,
        int|float|null $now = null,
        string|array|null $profile = null,
    ): array {
        return $this->session->explain(\compact('request', 'response', 'error', 'now', 'profile'));
    }
}
