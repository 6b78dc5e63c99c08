<?php

declare(strict_types=1);

namespace Holdoff\Guzzle;

use GuzzleHttp\HandlerStack;
use GuzzleHttp\Promise\PromiseInterface;
use Holdoff\Holdoff;
use Holdoff\Internal\Guzzle\GuzzleCall;
use Holdoff\Internal\Guzzle\GuzzleTransport;
use Holdoff\Internal\Shapes;
use Psr\Http\Message\RequestInterface;

/**
 * holdoff for Guzzle, in single calls and in pools: `$stack->push(new Middleware($holdoff))`. Options for one call go
 * in the request option `holdoff`.
 *
 * @phpstan-import-type GuzzleOptions from Shapes
 */
final class Middleware
{
    public function __construct(private readonly Holdoff $holdoff = new Holdoff())
    {
    }

    /**
     * Guzzle's default stack with holdoff in it, for a client's `handler` option.
     *
     * @param (callable(RequestInterface, array<array-key, mixed>): PromiseInterface)|null $handler
     *     in place of Guzzle's default, such as a MockHandler
     */
    public static function stack(Holdoff $holdoff = new Holdoff(), ?callable $handler = null): HandlerStack
    {
        $stack = HandlerStack::create($handler);
        $stack->push(new self($holdoff), 'holdoff');
        return $stack;
    }

    /**
     * @param callable(RequestInterface, array<string, mixed>): PromiseInterface $handler
     * @return \Closure(RequestInterface, array<string, mixed>): PromiseInterface
     */
    public function __invoke(callable $handler): \Closure
    {
        $session = $this->holdoff->session;
        $transport = GuzzleTransport::of($session->scheduler);
        $next = $handler(...);

        return static function (
            #[\SensitiveParameter] RequestInterface $request,
            #[\SensitiveParameter] array $options,
        ) use (
            $session,
            $transport,
            $next,
        ): PromiseInterface {
            /** @var GuzzleOptions $options */
            return GuzzleCall::promise($session, $transport, $next, $request, $options);
        };
    }
}
