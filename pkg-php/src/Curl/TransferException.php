<?php

declare(strict_types=1);

namespace Holdoff\Curl;

/** No whole response came. The code is curl's error number, or 0 if holdoff ended the call. */
class TransferException extends \RuntimeException
{
}
