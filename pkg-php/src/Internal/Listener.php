<?php

declare(strict_types=1);

namespace Holdoff\Internal;

use Psr\Log\LoggerInterface;

/**
 * Passes events to the user's callback and logger. A fault in either must not lose a call, so it is only reported.
 *
 * @phpstan-import-type Event from Shapes
 * @internal
 */
final class Listener
{
    private const DETAILS = ['status' => 'status', 'code' => 'code', 'requestId' => 'request id'];

    /** @var array<string, callable(Event): mixed> */
    private array $receivers = [];

    public function __construct(?callable $onEvent, ?LoggerInterface $logger)
    {
        if ($onEvent !== null) {
            $this->receivers['onEvent'] = $onEvent;
        }
        if ($logger !== null) {
            $this->receivers['logger'] =
                /** @param Event $event */
                static fn(array $event) => self::log($logger, $event);
        }
    }

    /** @param Event $event */
    public function tell(array $event): void
    {
        foreach ($this->receivers as $option => $receiver) {
            try {
                $receiver($event);
            } catch (\Throwable $error) {
                \error_log(\sprintf('holdoff: %s threw %s: %s', $option, $error::class, $error->getMessage()));
            }
        }
    }

    /** @param Event $event */
    private static function log(LoggerInterface $logger, array $event): void
    {
        $context = \array_filter($event, \is_scalar(...));
        unset($context['level'], $context['message']);

        $details = [];
        foreach (\array_intersect_key(self::DETAILS, $context) as $key => $label) {
            $details[] = "$label $context[$key]";
        }
        $details[] = 'at ' . \gmdate('Y-m-d\TH:i:s\Z', \intdiv($event['at'], 1000));

        $line = \sprintf('holdoff: %s (%s)', $event['message'], \implode(', ', $details));
        // The server wrote some of this, and must not be able to start a line of its own.
        $logger->log($event['level'], \addcslashes($line, "\0..\37\177"), $context);
    }
}
