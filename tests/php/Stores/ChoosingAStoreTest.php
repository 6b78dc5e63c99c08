<?php

declare(strict_types=1);

namespace Holdoff\Tests\Stores;

use Holdoff\Store\DefaultStore;
use Holdoff\Store\FileStore;
use Holdoff\Store\MemoryStore;
use Holdoff\Store\RedisStore;
use PHPUnit\Framework\TestCase;

/** What the stores do is tested in tests/node/stores, by one suite that drives both languages. */
final class ChoosingAStoreTest extends TestCase
{
    protected function tearDown(): void
    {
        putenv('HOLDOFF_STORE=memory');
        unset($_ENV['HOLDOFF_STORE']);
    }

    /**
     * @testWith ["HOLDOFF_STORE"]
     *           ["HOLDOFF_STORE= "]
     */
    public function testTheDefaultIsAFolderOfTheUser(string $setting): void
    {
        putenv($setting);
        self::assertSame('file:' . sys_get_temp_dir() . '/holdoff-' . posix_geteuid(), DefaultStore::resolve()->name());
    }

    public function testClientsOfTheDefaultMemoryStoreShareIt(): void
    {
        putenv("HOLDOFF_STORE= Memory\r");
        self::assertInstanceOf(MemoryStore::class, DefaultStore::resolve());
        self::assertSame(DefaultStore::resolve(), DefaultStore::resolve());
    }

    public function testTheDefaultFollowsTheEnvironment(): void
    {
        putenv('HOLDOFF_STORE=/srv/one');
        self::assertSame('file:/srv/one', DefaultStore::resolve()->name());
        putenv('HOLDOFF_STORE');
        $_ENV['HOLDOFF_STORE'] = 'var/two';
        self::assertSame('file:' . getcwd() . '/var/two', DefaultStore::resolve()->name());
    }

    /**
     * @testWith [""]
     *           ["a\u0000b"]
     *           ["redis://:sesame@127.0.0.1"]
     */
    public function testAFileStoreRefusesWhatIsNotAPathAndDoesNotQuoteIt(string $folder): void
    {
        $this->expectException(\InvalidArgumentException::class);
        $this->expectExceptionMessageMatches('/^(?!.*sesame).*must be a path/');
        new FileStore($folder);
    }

    /**
     * @testWith [null, "null"]
     *           ["redis://:sesame@127.0.0.1", "string"]
     *           [{"password": "sesame"}, "array"]
     */
    public function testARedisStoreRefusesWhatIsNotAClient(mixed $client, string $kind): void
    {
        $this->expectException(\InvalidArgumentException::class);
        $this->expectExceptionMessage("takes a Redis, a RedisCluster or a Predis\\Client, but got $kind");
        new RedisStore($client);
    }

    public function testAClientThatNeverConnectedFailsOnlyWhenItIsUsed(): void
    {
        $store = new RedisStore(new \Redis());
        $this->expectExceptionMessageMatches('/went away|not connected/');
        $store->swap('key', null, 'a', 1000);
    }
}
