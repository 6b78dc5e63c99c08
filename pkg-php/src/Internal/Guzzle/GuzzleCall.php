<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Promise\FulfilledPromise;
use GuzzleHttp\Promise\Promise;
use GuzzleHttp\Promise\PromiseInterface;
use GuzzleHttp\Promise\RejectedPromise;
use Holdoff\Guzzle\NotSentException;
use Holdoff\Internal\Psr7\Psr7Call;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Session;
use Holdoff\Internal\Shapes;
use Psr\Http\Message\RequestInterface;

/**
 * @phpstan-import-type GuzzleOptions from Shapes
 * @internal
 */
final class GuzzleCall extends Psr7Call
{
    private ?Promise $promise = null;

    /** @param GuzzleOptions $options */
    private function __construct(
        Session $session,
        private readonly GuzzleTransport $transport,
        private readonly \Closure $next,
        #[\SensitiveParameter] RequestInterface $request,
        #[\SensitiveParameter] private array $options,
    ) {
        parent::__construct($session, $request, $options['holdoff'] ?? null);
    }

    /** @param GuzzleOptions $options */
    public static function promise(
        Session $session,
        GuzzleTransport $transport,
        \Closure $next,
        #[\SensitiveParameter] RequestInterface $request,
        #[\SensitiveParameter] array $options,
    ): PromiseInterface {
        $call = new self($session, $transport, $next, $request, $options);
        if (!empty($options['synchronous'])) {
            // Guzzle's own handler also makes such a call before it returns.
            $transport->await($call);
            $result = $call->result;
            return $result instanceof \Throwable ? new RejectedPromise($result) : new FulfilledPromise($result);
        }
        // Guzzle sends nothing until its loop runs, so the call asks for its turn only then.
        $transport->runSoon();
        return $call->promise = new Promise(
            static fn() => $transport->await($call),
            static function () use ($call, $transport): void {
                // Guzzle rejects the promise, with its own exception.
                $call->promise = null;
                $call->cancel();
                $transport->runSoon();
            },
        );
    }

    public function finish(array $outcome, string $message): void
    {
        // Each hop of a redirect is a call here, and the first hop may have done the work.
        if (isset($this->options['__redirect_count']) && $outcome['processed'] === 'no') {
            $outcome['processed'] = 'maybe';
        }
        parent::finish($outcome, $message);
    }

    protected function newAttempt(): Attempt
    {
        $options = $this->options;
        // The caller's own delay comes before the first attempt only.
        unset($this->options['delay']);
        return new GuzzleAttempt($this, $this->transport, $this->next, $options);
    }

    protected function notSent(string $message, array $outcome): \Throwable
    {
        return (new NotSentException($message, $this->request))->because($outcome);
    }

    protected function deliver(object $result): void
    {
        parent::deliver($result);
        $promise = $this->promise;
        $this->promise = null;
        if ($promise !== null && $promise->getState() === PromiseInterface::PENDING) {
            $result instanceof \Throwable ? $promise->reject($result) : $promise->resolve($result);
            $this->scheduler->drive($this->transport);
        }
    }
}
