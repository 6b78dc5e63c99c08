<?php

declare(strict_types=1);

namespace Holdoff\Tests\Clients;

use Holdoff\Tests\Clients\Support\ClientTestCase;

final class ExamplesTest extends ClientTestCase
{
    public static function examples(): iterable
    {
        yield ['danadresse', '/^Rådhuspladsen 1, /'];
        yield ['dealmachine', '/"matched":true/'];
        yield ['batching', '/^1000 new lookups: 4 requests\n1000 repeated lookups: 0 requests$/'];
        yield ['lost-answer', '/sent again.*it exists.*20 webhooks created, 0 duplicates/s'];
        yield ['bulk', '/60 of 120 batches, about \d+ s left.*served +120 .*lost +0 .*refused +[0-2] .*repeats +0 /s'];
    }

    /** @dataProvider examples */
    public function testAnExampleDoesItsJob(string $name, string $printed): void
    {
        // With a key, an example would call the real API.
        $withoutKeys = ['DANADRESSE_API_KEY' => '', 'DEALMACHINE_API_KEY' => ''];

        self::assertMatchesRegularExpression($printed, self::php(["examples/php/$name.php"], $withoutKeys));
    }
}
