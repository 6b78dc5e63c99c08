<?php

declare(strict_types=1);

namespace Holdoff\Guzzle;

use GuzzleHttp\Exception\ConnectException;
use Holdoff\Exception\NotSent;
use Holdoff\Internal\NotSentFields;

final class NotSentException extends ConnectException implements NotSent
{
    use NotSentFields;
}
