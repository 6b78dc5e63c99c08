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
    public const REQUIREMENT = 'extism-sys==1.42.0';

    /** For each system and processor, pip's name for the platform and the wheel's SHA-256. */
    private const BUILDS = [
        'glibc x86_64' => ['manylinux2014_x86_64', 'b4dc7561452269d284e36a524d2d65f12c0fe4b83a4676444e5b39c1687eaad1'],
        'glibc aarch64' => [
            'manylinux_2_28_aarch64',
            'af20473a481f4cddef89cabf752b8a68236aad971edc26fe2fc3c673f72980cf',
        ],
        'musl x86_64' => ['musllinux_1_2_x86_64', '5cf4805c8ae55537d0c008704c28504e0085c7e8dc74cd51376ead751348b650'],
        'musl aarch64' => ['musllinux_1_2_aarch64', '6e87378be498fa17ce5f9b05405a3fa67559e4e38fec2351599ccad50cdbd018'],
        'macOS x86_64' => ['macosx_10_12_x86_64', '99b6eedcf1d2b5ddb03e68418cbb9ca71f7a4586f3779d1a5565ff7b7e2e6ac0'],
        'macOS arm64' => ['macosx_11_0_arm64', 'e8ce6711edf7ac773a18fdfa3358543096b1163fd4c4404d022136e5f1b2092e'],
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
