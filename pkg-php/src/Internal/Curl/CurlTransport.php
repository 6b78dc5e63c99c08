<?php

declare(strict_types=1);

namespace Holdoff\Internal\Curl;

use Holdoff\Internal\Scheduling\Transport;

/**
 * One curl multi handle, which also keeps a client's connections open between its calls.
 *
 * @internal
 */
final class CurlTransport implements Transport
{
    /** Attempts look at the clock only when they are polled. */
    private const LONGEST_SLEEP_MS = 250.0;

    private readonly \CurlMultiHandle $multi;
    /** @var array<int, CurlAttempt> by handle */
    private array $attempts = [];

    public function __construct()
    {
        $this->multi = \curl_multi_init();
    }

    public function add(\CurlHandle $handle, CurlAttempt $attempt): void
    {
        $this->attempts[(int) $handle] = $attempt;
        \curl_multi_add_handle($this->multi, $handle);
    }

    public function remove(\CurlHandle $handle): void
    {
        unset($this->attempts[(int) $handle]);
        \curl_multi_remove_handle($this->multi, $handle);
    }

    public function isBusy(): bool
    {
        return $this->attempts !== [];
    }

    public function advance(float $ms): void
    {
        // This returns at once if a handle was just added.
        \curl_multi_select($this->multi, \ceil(\min($ms, self::LONGEST_SLEEP_MS)) / 1e3);
        $count = 0;
        \curl_multi_exec($this->multi, $count);
        // @mago-expect analysis:mixed-assignment (its stub has no type for the count)
        while ($message = \curl_multi_info_read($this->multi, $count)) {
            ($this->attempts[(int) $message['handle']] ?? null)?->onDone($message['result']);
        }
        foreach ($this->attempts as $attempt) {
            $attempt->onPolled();
        }
    }
}
