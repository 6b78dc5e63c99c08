<?php

declare(strict_types=1);

namespace Holdoff\Internal\Scheduling;

use Holdoff\Internal\Headers;

/**
 * One sending of a call. A subclass runs the transfer and says what happens to it; this class tells the engine, and
 * keeps the time limits.
 *
 * @internal
 */
abstract class Attempt
{
    protected const FIRST_FINAL_STATUS = 200;

    /**
     * The engine hears of an answer when its body is whole, so that a body which breaks off can be fetched again.
     * Past either bound it hears at once, so that an endless error cannot keep the call.
     */
    private const PATIENCE_MS = 250;
    private const PATIENCE_BYTES = 1 << 20;

    protected Stage $stage;
    /** Whether the answer or the error came from a redirect's target. */
    protected bool $redirected = false;
    protected ?float $timeoutMs = null;

    private ?int $status = null;
    /** @var array<array-key, array<string>> */
    private array $headers = [];
    private float $headersAt = \INF;
    private int $bytes = 0;
    private int $maxBytes = 0;
    private ?object $result = null;

    public function __construct(protected readonly Call $call)
    {
        $this->stage = Stage::Sent;
    }

    /**
     * @param float|null $timeoutMs only for a transport that {@see stop()} cannot interrupt
     * @param bool $repeatable if false, the transport must not send the request again by itself
     */
    abstract protected function transmit(?float $timeoutMs, bool $repeatable): void;

    /** The start of the body, which stays whole for the caller. */
    abstract protected function peek(int $maxBytes, float $maxMs): string;

    /** Ends the transfer, and frees its connection. */
    abstract protected function stop(): void;

    /** An error of the transport's kind, for a transfer that holdoff ended. */
    abstract protected function interruption(string $message): \Throwable;

    public function start(?float $timeoutMs, bool $repeatable): void
    {
        $this->timeoutMs = $timeoutMs;
        try {
            $this->transmit($timeoutMs, $repeatable);
        } catch (\Throwable $error) {
            $this->failed(Failure::Unknown, $error);
        }
    }

    /** The engine asks for the start of the body. */
    public function show(int $maxBytes, float $maxMs): void
    {
        $this->bound(Stage::Showing, $maxBytes, $maxMs);
        if ($this->result !== null || $this->bytes >= $maxBytes) {
            $this->showBody($maxMs);
        }
    }

    /** The engine will probably send the call again, and the body may go on arriving only within these bounds. */
    public function hold(int $maxBytes, float $maxMs): void
    {
        $this->bound(Stage::Held, $maxBytes, $maxMs);
    }

    /** The engine has settled on this attempt. */
    public function keep(): void
    {
        $this->enter(Stage::Kept);
        if ($this->result !== null) {
            $this->call->attemptEnded($this->handOver($this->result));
        }
    }

    public function drop(): void
    {
        $this->enter(Stage::Dropped);
        $this->stop();
    }

    public function timeIsUp(): void
    {
        match ($this->stage) {
            Stage::Sent => $this->interrupt(Failure::Timeout, \sprintf('No answer came in %d ms', $this->timeoutMs)),
            Stage::Showing => $this->showBody(0),
            Stage::Held => $this->letGo(),
            default => null,
        };
    }

    /** What the caller gets of the attempt's response or error. */
    protected function handOver(object $result): object
    {
        return $result;
    }

    /** Deals with a held body that passed its bounds. A transport that can pause need not end it. */
    protected function letGo(): void
    {
        $this->interrupt(Failure::Reset, "The body of an answer with status $this->status was too long or too slow");
    }

    /** @param array<array-key, array<string>> $headers */
    protected function gotHeaders(int $status, #[\SensitiveParameter] array $headers): void
    {
        if ($this->stage === Stage::Sent) {
            $this->status = $status;
            $this->headers = $headers;
            $this->headersAt = $this->call->scheduler->clock->now();
            $this->call->scheduler->timers->clear($this);
        }
    }

    /**
     * The transfer is being driven, and has this much of the body. Its time limit runs from the first time, since a
     * lazy client sends nothing before that.
     *
     * @return bool whether there is news for the scheduler
     */
    protected function progressed(int $bytes): bool
    {
        $this->bytes = $bytes;
        $stage = $this->stage;
        $scheduler = $this->call->scheduler;
        if ($this->result !== null) {
            return false;
        }
        if ($stage === Stage::Sent && $this->status === null) {
            if ($this->timeoutMs === null || $scheduler->timers->has($this)) {
                return false;
            }
            $scheduler->timers->set($this, $this->timeoutMs);
            return true;
        }
        if ($stage === Stage::Sent) {
            if ($bytes >= self::PATIENCE_BYTES || $scheduler->clock->now() >= $this->headersAt + self::PATIENCE_MS) {
                $this->report();
            }
        } elseif ($stage === Stage::Showing && $bytes >= $this->maxBytes) {
            $this->showBody(0);
        } elseif ($stage === Stage::Held && $bytes > $this->maxBytes) {
            // Not at once: a transfer cannot be ended from inside its own callback.
            $scheduler->timers->set($this, 0);
            return true;
        }
        return $this->stage !== $stage;
    }

    /** Tells the engine of the headers, without waiting for the body. */
    protected function report(): void
    {
        if ($this->stage === Stage::Sent && $this->status !== null) {
            $this->enter(Stage::Reported);
            $this->call->tell('answered', [
                'status' => $this->status,
                'headers' => Headers::text($this->headers),
                'redirected' => $this->redirected,
            ]);
        }
    }

    /** @param object $result a response, or the exception that a client makes of its status */
    protected function completed(object $result): void
    {
        if ($this->result !== null) {
            return;
        }
        $this->result = $result;
        match ($this->stage) {
            Stage::Sent => $this->report(),
            Stage::Showing => $this->showBody(0),
            Stage::Held => $this->call->scheduler->timers->clear($this),
            Stage::Kept => $this->keep(),
            default => null,
        };
    }

    protected function failed(Failure $failure, \Throwable $error): void
    {
        if ($this->stage === Stage::Sent && ($failure === Failure::Unknown || !$this->wasRefused())) {
            $this->enter(Stage::Reported);
            $this->call->tell('failed', ['error' => $failure->value, 'redirected' => $this->redirected]);
        }
        $this->completed($error);
    }

    protected function interrupt(Failure $failure, string $message): void
    {
        $this->failed($failure, $this->interruption($message));
        $this->stop();
    }

    /** The headers of a refusal count although its body broke off, for they can state a wait. */
    private function wasRefused(): bool
    {
        if ($this->status === null) {
            return false;
        }
        ['method' => $method, 'url' => $url] = $this->call->description();
        $question = ['request' => \compact('method', 'url'), 'response' => ['status' => $this->status]];
        return $this->call->session->explain($question)['action'] !== 'success';
    }

    private function showBody(float $maxMs): void
    {
        $this->enter(Stage::Reported);
        try {
            $body = $this->peek($this->maxBytes, $maxMs);
        } catch (\Throwable) {
            // The caller meets the same fault on reading.
            $body = '';
        }
        $this->call->tell('responseBody', ['body' => $body]);
    }

    private function bound(Stage $stage, int $maxBytes, float $maxMs): void
    {
        if ($this->stage === Stage::Dropped) {
            return;
        }
        $this->enter($stage);
        $this->maxBytes = $maxBytes;
        if ($this->result === null) {
            $this->call->scheduler->timers->set($this, $maxMs);
        }
    }

    private function enter(Stage $stage): void
    {
        $this->stage = $stage;
        $this->call->scheduler->timers->clear($this);
    }
}
