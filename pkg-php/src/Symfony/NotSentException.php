<?php

declare(strict_types=1);

namespace Holdoff\Symfony;

use Holdoff\Exception\NotSent;
use Holdoff\Internal\NotSentFields;
use Symfony\Component\HttpClient\Exception\TransportException;

final class NotSentException extends TransportException implements NotSent
{
    use NotSentFields;
}
