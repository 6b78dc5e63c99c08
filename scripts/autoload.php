<?php

/**
 * Loads holdoff and its development dependencies in a checkout: Composer's copies if they were installed, else
 * Debian's. An application requires its own vendor/autoload.php in place of this file.
 */

declare(strict_types=1);

(static function (string $root): void {
    if (is_file("$root/vendor/autoload.php")) {
        require_once "$root/vendor/autoload.php";
        return;
    }

    // The first prefix that a class has decides. Debian lays out every library by its namespace.
    $folders = [
        'Holdoff\\Tests\\' => "$root/tests/php",
        'Holdoff\\' => "$root/pkg-php/src",
        'Psr\\' => '/usr/share/php/Psr',
    ];
    // These also define functions, so each is loaded through its own autoloader, on first use.
    $debianLibraries = [
        'GuzzleHttp\\' => 'GuzzleHttp',
        'Illuminate\\Http\\' => 'Illuminate/Http',
        'Illuminate\\' => 'Illuminate/Queue',
        'Nyholm\\Psr7\\' => 'Nyholm/Psr7',
        'Predis\\' => 'Predis',
        'Symfony\\Component\\Cache\\' => 'Symfony/Component/Cache',
        'Symfony\\Component\\HttpClient\\' => 'Symfony/Component/HttpClient',
        'Symfony\\Contracts\\HttpClient\\' => 'Symfony/Contracts/HttpClient',
    ];

    spl_autoload_register(static function (string $class) use ($folders, $debianLibraries): void {
        foreach ($folders as $prefix => $folder) {
            if (str_starts_with($class, $prefix)) {
                $file = $folder . '/' . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
                if (is_file($file)) {
                    require_once $file;
                }
                return;
            }
        }
        foreach ($debianLibraries as $prefix => $library) {
            if (str_starts_with($class, $prefix) && is_file("/usr/share/php/$library/autoload.php")) {
                require_once "/usr/share/php/$library/autoload.php";
            }
        }
    });
})(dirname(__DIR__));
