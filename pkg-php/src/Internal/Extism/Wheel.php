<?php

declare(strict_types=1);

namespace Holdoff\Internal\Extism;

/**
 * A build of libextism as its makers publish it, in their Python package extism-sys, and where holdoff unpacks it.
 * The library itself does not use Python.
 *
 * @internal
 */
final class Wheel
{
    public const REQUIREMENT = 'extism-sys==1.41.0';

    /** For each system and processor, pip's name for the platform and the wheel's SHA-256. */
    private const BUILDS = [
        'glibc x86_64' => ['manylinux2014_x86_64', 'ec20105dc6f80a545b421717a89e849b80677a9337f3ed7f0367f4c89ad6e998'],
        'glibc aarch64' => [
            'manylinux_2_28_aarch64',
            'dadbb2530a964a83b7fcd09ced1abfd639b7fbffebce7024eb50ad47b2efce40',
        ],
        'musl x86_64' => ['musllinux_1_2_x86_64', '1026ebecb94bdff66b8966c46396584fc8a91f9f6536faa84f92640ca91bf4c8'],
        'musl aarch64' => ['musllinux_1_2_aarch64', '2d1be54970a257d705054e15796a79b22b4338ae313f31fa836d1e37fcec2486'],
        'macOS x86_64' => ['macosx_10_12_x86_64', '25ed46b33b99b9a177d9abc488c1f2a8df3790d35ec8a22547d14f6bdeeda284'],
        'macOS arm64' => ['macosx_11_0_arm64', '2f76f1cdc6eb8bb14947fbf78feb90c8f4d94f045c7677ceb4175a0f91faedf0'],
    ];

    private function __construct(public readonly string $platform, public readonly string $sha256)
    {
    }

    /** Null if the makers publish no build for this machine. */
    public static function forThisMachine(Libc $libc): ?self
    {
        $system = \PHP_OS_FAMILY === 'Darwin' ? 'macOS' : ($libc->isGlibc() ? 'glibc' : 'musl');
        $build = self::BUILDS[$system . ' ' . \php_uname('m')] ?? null;
        return $build === null ? null : new self(...$build);
    }

    /**
     * Under Composer this is beside the package, since an update replaces the package's own folder. It is named for
     * the platform, since a container and its host can share one vendor folder.
     */
    public function folder(): string
    {
        $package = \dirname(__DIR__, 4);
        $isUnderComposer = @\is_file(\dirname($package, 2) . '/composer/installed.json');
        return ($isUnderComposer ? \dirname($package) . '/libextism' : "$package/pkg-php/lib") . "/$this->platform";
    }

    public function library(): string
    {
        return $this->folder() . '/extism_sys/libextism_sys.' . (\PHP_OS_FAMILY === 'Darwin' ? 'dylib' : 'so');
    }
}
