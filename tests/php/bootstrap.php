<?php

declare(strict_types=1);

require_once __DIR__ . '/../../scripts/autoload.php';

// What one run learnt must not reach the next through the default store. Tests of sharing name their own.
putenv('HOLDOFF_STORE=memory');
