<?php

declare(strict_types=1);

namespace Holdoff\Internal\Curl;

use Holdoff\Curl\Response;
use Holdoff\Curl\TransferException;
use Holdoff\Internal\Scheduling\Attempt;
use Holdoff\Internal\Scheduling\Failure;
use Holdoff\Internal\Scheduling\Stage;

/** @internal */
final class CurlAttempt extends Attempt
{
    private ?\CurlHandle $handle = null;
    private int $status = 0;
    /** @var array<string, list<string>> */
    private array $headers = [];
    /** The body so far. It reaches a sink only once the attempt is kept. */
    private string $body = '';

    public function __construct(
        CurlCall $call,
        private readonly CurlTransport $transport,
        #[\SensitiveParameter] private readonly Request $request,
    ) {
        parent::__construct($call);
    }

    public function onPolled(): void
    {
        $this->progressed(\strlen($this->body));
    }

    public function onDone(int $errno): void
    {
        $handle = $this->handle ?? throw new \LogicException('No transfer is under way');
        /** @var array{redirect_count: int, ...<string, mixed>} $info */
        $info = \curl_getinfo($handle);
        $message = \curl_error($handle) ?: (string) \curl_strerror($errno);
        $this->redirected = $info['redirect_count'] > 0;
        $this->stop();
        if ($errno === \CURLE_OK) {
            $this->gotHeaders($this->status, $this->headers);
            $this->completed(new Response($this->status, $this->headers, '', $info));
        } else {
            $this->failed(Failure::ofCurl($errno, $info), new TransferException($message, $errno));
        }
    }

    protected function transmit(?float $timeoutMs, bool $repeatable): void
    {
        $handle = \curl_init();
        $callbacks = [\CURLOPT_HEADERFUNCTION => $this->onHeader(...), \CURLOPT_WRITEFUNCTION => $this->onWrite(...)];
        $options = $this->request->options($repeatable);
        unset($options[\CURLOPT_RETURNTRANSFER]);
        if (!\curl_setopt_array($handle, $callbacks + $options)) {
            throw new TransferException('curl refused an option: ' . \curl_error($handle), \curl_errno($handle));
        }
        $this->transport->add($this->handle = $handle, $this);
        $this->call->scheduler->drive($this->transport);
    }

    protected function peek(int $maxBytes, float $maxMs): string
    {
        return \substr($this->body, 0, $maxBytes);
    }

    protected function stop(): void
    {
        if ($this->handle !== null) {
            $this->transport->remove($this->handle);
            $this->handle = null;
        }
    }

    protected function interruption(string $message): \Throwable
    {
        return new TransferException($message, \CURLE_OPERATION_TIMEDOUT);
    }

    protected function handOver(object $result): object
    {
        if (!$result instanceof Response) {
            return $result;
        }
        return $this->fillSink()
            ? new Response($result->status, $result->headers, $this->body, $result->info)
            : new TransferException('The sink did not take the whole body', \CURLE_WRITE_ERROR);
    }

    private function onHeader(\CurlHandle $handle, string $line): int
    {
        $field = \explode(':', $line, 2);
        if (\str_starts_with($line, 'HTTP/')) {
            $this->headers = [];
        } elseif (\count($field) === 2) {
            $this->headers[\strtolower(\trim($field[0]))][] = \trim($field[1]);
        } elseif (\trim($line) === '') {
            $this->status = (int) \curl_getinfo($handle, \CURLINFO_RESPONSE_CODE);
            $this->redirected = (int) \curl_getinfo($handle, \CURLINFO_REDIRECT_COUNT) > 0;
            // curl may go on to another answer, and passes on only the last one's body.
            if ($this->status >= self::FIRST_FINAL_STATUS && !isset($this->headers['location'])) {
                $this->gotHeaders($this->status, $this->headers);
            }
        }
        return \strlen($line);
    }

    private function onWrite(\CurlHandle $handle, string $bytes): int
    {
        if ($this->body === '' && $this->stage === Stage::Sent) {
            $this->gotHeaders($this->status, $this->headers);
        }
        $this->body .= $bytes;
        return $this->stage !== Stage::Kept || $this->fillSink() ? \strlen($bytes) : 0;
    }

    /** @return bool false if the sink is full or closed */
    private function fillSink(): bool
    {
        $sink = $this->request->sink;
        if ($sink === null) {
            return true;
        }
        $bytes = $this->body;
        $this->body = '';
        return \is_resource($sink) && @\fwrite($sink, $bytes) === \strlen($bytes);
    }
}
