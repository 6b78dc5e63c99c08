<?php

declare(strict_types=1);

namespace Holdoff\Internal;

use Psr\Http\Message\ResponseInterface;
use Symfony\Component\HttpClient\Response\StreamWrapper;

/**
 * The outcome that goes with each response and exception, for as long as that lives.
 *
 * @phpstan-import-type Outcome from Shapes
 * @internal
 */
final class Outcomes
{
    /** @var \WeakMap<object, Outcome>|null */
    private static ?\WeakMap $known = null;

    /** @param Outcome $outcome */
    public static function record(object $result, array $outcome): void
    {
        self::$known ??= new \WeakMap();
        self::$known[$result] = $outcome;
        if ($result instanceof ResponseInterface) {
            // Middleware that adds a header makes a new response around the same body.
            self::$known[$result->getBody()] = $outcome;
        }
    }

    /** @return Outcome|null */
    public static function of(object $subject): ?array
    {
        if ($subject instanceof HasOutcome) {
            return $subject->outcome();
        }
        if (self::$known?->offsetExists($subject)) {
            return self::$known->offsetGet($subject);
        }
        $outcome = null;
        /** @var array<object> $objects */
        $objects = \array_filter([...self::wrappedBy($subject)], \is_object(...));
        foreach ($objects as $wrapped) {
            $outcome ??= self::of($wrapped);
        }
        return $outcome;
    }

    /** @return iterable<int, mixed> */
    private static function wrappedBy(object $subject): iterable
    {
        if ($subject instanceof ResponseInterface) {
            yield $subject->getBody();
            // Symfony's PSR-18 client makes a stream of its own response.
            /** @var object|list<string>|null $wrapper */
            $wrapper = $subject->getBody()->getMetadata('wrapper_data');
            yield $wrapper instanceof StreamWrapper ? $wrapper->getResponse() : null;
        } elseif ($subject instanceof \Throwable) {
            // Guzzle's and Symfony's exceptions have the method, and Laravel's the property.
            yield \method_exists($subject, 'getResponse') ? $subject->getResponse() : null;
            yield \get_object_vars($subject)['response'] ?? null;
            yield $subject->getPrevious();
        } elseif (\method_exists($subject, 'toPsrResponse')) {
            yield $subject->toPsrResponse();
        } elseif ($subject instanceof \Symfony\Contracts\HttpClient\ResponseInterface) {
            yield $subject->getInfo(HasOutcome::class);
        }
    }
}
