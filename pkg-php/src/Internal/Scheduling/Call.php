<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

use Holdoff\Internal\Options;
use Holdoff\Internal\Outcomes;
use Holdoff\Internal\Session;
use Holdoff\Internal\Shapes;

/**
 * One request, from the moment that it wants to go until its caller has a result. Each client has a subclass.
 *
 * @phpstan-import-type Outcome from Shapes
 * @internal
 */
abstract class Call
{
    private const MOST_RESTARTS = 3;

    public readonly Scheduler $scheduler;
    /** The latest. */
    public ?Attempt $attempt = null;
    /** @var Outcome|null */
    public ?array $outcome = null;
    /** A response or an exception, once the call is settled. */
    public ?object $result = null;

    private int $id;
    /** @var array{method: string, url: string, ...<string, mixed>} */
    private array $description;
    private int $attempts = 0;
    private int $restarts = 0;
    private bool $cancelled = false;
    private bool $settled = false;

    public function __construct(public readonly Session $session)
    {
        $this->scheduler = $session->scheduler;
    }

    abstract protected function newAttempt(): Attempt;

    /** The start of the request's body, or '' if reading would use it up. */
    abstract protected function requestBody(int $maxBytes): string;

    /**
     * The error for a call that was never sent.
     *
     * @param Outcome $outcome
     */
    abstract protected function notSent(string $message, array $outcome): \Throwable;

    /** Gives the caller a response or an exception. */
    protected function deliver(object $result): void
    {
        $this->result = $result;
    }

    /**
     * @param mixed $options the user's, for this call
     * @param bool $oneShot whether the body can be read only once
     * @throws \InvalidArgumentException
     */
    protected function begin(
        string $method,
        #[\SensitiveParameter] string $url,
        #[\SensitiveParameter] string $headers,
        #[\SensitiveParameter] mixed $options,
        bool $oneShot,
    ): void {
        $this->description = [
            'client' => $this->session->id(),
            'method' => $method,
            'url' => $url,
            'headers' => $headers,
            'oneShot' => $oneShot,
            'listen' => $this->session->listener !== null,
        ];
        if ($options !== null && $options !== []) {
            $this->description['options'] = (object) Options::checked($options);
        }
        $this->id = $this->scheduler->add($this);
    }

    /** @return array{method: string, url: string, ...<string, mixed>} the fields of `begin` */
    public function description(): array
    {
        return $this->description;
    }

    public function wait(): void
    {
        try {
            $this->scheduler->run();
            while (!$this->settled) {
                $this->scheduler->advance(\INF);
            }
        } finally {
            // An exception, such as a signal handler's, must not leave the call to be sent later by someone else.
            $this->cancel();
        }
    }

    /** Waits for the response, or throws what came in its place. */
    public function response(): ?object
    {
        $this->wait();
        return $this->result instanceof \Throwable ? throw $this->result : $this->result;
    }

    public function cancel(): void
    {
        if ($this->settled || $this->cancelled) {
            return;
        }
        $this->cancelled = true;
        $this->attempt?->drop();
        $this->tell('cancel');
        $this->scheduler->decide();
    }

    /** @param array<string, mixed> $fields */
    public function tell(string $input, #[\SensitiveParameter] array $fields = []): void
    {
        $this->scheduler->tell($input, $this->id, $fields);
    }

    public function showRequest(int $maxBytes): void
    {
        try {
            $body = $this->requestBody($maxBytes);
        } catch (\Throwable) {
            // The transport will meet the same fault, and report it in its own way.
            $body = '';
        }
        $this->tell('requestBody', ['body' => $body]);
    }

    public function send(?float $timeoutMs, bool $repeatable): void
    {
        if ($this->cancelled) {
            return;
        }
        $this->attempt?->drop();
        $this->attempts++;
        $this->attempt = $this->newAttempt();
        $this->attempt->start($timeoutMs, $repeatable);
    }

    /** @param Outcome $outcome */
    public function finish(array $outcome, string $message): void
    {
        $this->outcome = $outcome;
        if ($this->attempt === null || $this->cancelled) {
            $this->settle($this->notSent($message, $outcome));
        } else {
            $this->attempt->keep();
        }
    }

    /** The attempt that the engine settled on has a result. */
    public function attemptEnded(object $result): void
    {
        if ($result instanceof \Throwable && $this->outcome !== null && $this->outcome['ok']) {
            // The body broke off after the engine had judged the headers.
            $this->outcome = ['ok' => false, 'reason' => 'network_error'] + $this->outcome;
        }
        $this->settle($result);
    }

    public function refuse(\InvalidArgumentException $error): void
    {
        $this->settle($error);
    }

    /** Asked once each time that the engine is lost. The bound ends a run of traps that no one call is behind. */
    public function canBeginAgain(): bool
    {
        return $this->attempts === 0 && !$this->cancelled && ++$this->restarts <= self::MOST_RESTARTS;
    }

    public function finishWithoutEngine(): void
    {
        $this->finish($this->faultOutcome(), 'The call was not sent, because holdoff\'s engine failed');
    }

    /** In a forked child. The parent goes on with the call, and the connection is its own. */
    public function disown(): void
    {
        $this->outcome = ['processed' => 'maybe'] + $this->faultOutcome();
        $this->settle($this->notSent('The call belongs to the process that began it before the fork', $this->outcome));
    }

    private function settle(object $result): void
    {
        if ($this->outcome !== null) {
            Outcomes::record($result, $this->outcome);
        }
        if ($this->settled) {
            return;
        }
        $this->settled = true;
        // They refer to each other, and a response's stream should close without the cycle collector.
        $this->attempt = null;
        $this->deliver($result);
    }

    /** @return Outcome */
    private function faultOutcome(): array
    {
        return [
            'ok' => false,
            'reason' => 'engine_fault',
            'processed' => $this->attempts === 0 ? 'no' : 'maybe',
            'attempts' => $this->attempts,
            'waitedMs' => 0,
            'retryAt' => null,
            'status' => null,
            'code' => null,
            'requestId' => null,
        ];
    }
}
