<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime\Support;

use PHPUnit\Framework\TestCase;

/** For tests of whole processes. Each has a site of its own. */
abstract class SiteTestCase extends TestCase
{
    protected Site $site;

    protected function setUp(): void
    {
        $this->site = new Site();
    }

    protected function tearDown(): void
    {
        $this->site->remove();
    }

    protected function requireRoot(): void
    {
        if (posix_geteuid() !== 0) {
            self::markTestSkipped('Only root can act as a second user.');
        }
    }
}
