<?php

declare(strict_types=1);

namespace Holdoff\Exception;

/** This PHP cannot run holdoff's engine, for want of FFI or libextism. The message says what to do. */
final class SetupException extends \RuntimeException
{
}
