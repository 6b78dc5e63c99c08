<?php

// An application requires its own vendor/autoload.php, and needs no mock.

declare(strict_types=1);

require_once __DIR__ . '/../../scripts/autoload.php';
require_once __DIR__ . '/Mock.php';
