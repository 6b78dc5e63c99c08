<?php

declare(strict_types=1);

namespace Holdoff\Internal\Guzzle;

use GuzzleHttp\Handler\CurlMultiHandler;
use GuzzleHttp\Promise\PromiseInterface;
use GuzzleHttp\Psr7\Request;
use Holdoff\Internal\Scheduling\Clock;

/**
 * Wakes Guzzle's curl loop at a given time.
 *
 * That loop has no timers: its `delay` option is up to a second late, and sleeping would freeze its transfers. It does
 * wake when a transfer times out. So the alarm is a transfer, to a loopback socket of its own that never answers. It
 * goes straight to the handler, where no middleware sees it.
 *
 * @internal
 */
final class Alarm
{
    private ?PromiseInterface $transfer = null;
    /** @var resource|null */
    private $socket = null;
    private float $at = \INF;

    public function __construct(private readonly Clock $clock)
    {
    }

    /** Does nothing outside Guzzle's curl loop. An alarm that is set for an earlier time stands. */
    public function set(float $at, \Closure $onRing): void
    {
        if ($this->at <= $at) {
            return;
        }
        $handler = self::runningHandler();
        if ($handler === null) {
            return;
        }
        $this->clear();
        // Without a socket, held calls leave when the loop wakes for some other reason.
        $this->socket = @\stream_socket_server('tcp://127.0.0.1:0') ?: null;
        if ($this->socket === null) {
            return;
        }

        $request = new Request('GET', 'http://' . (string) \stream_socket_get_name($this->socket, false) . '/alarm');
        // Half a millisecond more, since Guzzle rounds down, and none at all would mean no limit.
        $seconds = (\max(1.0, \ceil($at - $this->clock->now())) + 0.5) / 1e3;
        $this->at = $at;
        $this->transfer = $transfer = $handler($request, ['timeout' => $seconds, 'proxy' => '']);
        $transfer->otherwise(function () use ($transfer, $onRing): void {
            if ($this->transfer === $transfer) {
                $this->clear();
                $onRing();
            }
        });
    }

    public function clear(): void
    {
        $transfer = $this->transfer;
        $this->transfer = null;
        $this->at = \INF;
        $transfer?->cancel();
        $this->socket = null;
    }

    /** Middleware is not told its handler, but the handler's loop runs the task that sets the alarm. */
    private static function runningHandler(): ?CurlMultiHandler
    {
        /** @var list<array{object?: object}> $frames */
        $frames = \debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 8);
        foreach ($frames as $frame) {
            $object = $frame['object'] ?? null;
            if ($object instanceof CurlMultiHandler) {
                return $object;
            }
        }
        return null;
    }
}
