<?php

declare(strict_types=1);

namespace Holdoff\Psr18;

use Holdoff\Exception\NotSent;
use Holdoff\Internal\NotSentFields;
use Psr\Http\Client\NetworkExceptionInterface;
use Psr\Http\Message\RequestInterface;

final class NotSentException extends \RuntimeException implements NetworkExceptionInterface, NotSent
{
    use NotSentFields;

    public function __construct(
        string $message,
        #[\SensitiveParameter] private readonly RequestInterface $request,
        ?\Throwable $previous = null,
    ) {
        parent::__construct($message, 0, $previous);
    }

    public function getRequest(): RequestInterface
    {
        return $this->request;
    }
}
