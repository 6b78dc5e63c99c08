<?php

declare(strict_types=1);

namespace Holdoff\Curl;

use Holdoff\Exception\NotSent;
use Holdoff\Internal\NotSentFields;

final class NotSentException extends TransferException implements NotSent
{
    use NotSentFields;
}
