<?xml version="1.0" encoding="UTF-8"?>
<phpunit bootstrap="tests/php/bootstrap.php" cacheResult="false" failOnRisky="true" failOnWarning="true"
         convertDeprecationsToExceptions="true" beStrictAboutOutputDuringTests="true">
    <testsuites>
        <testsuite name="holdoff">
            <directory>tests/php</directory>
        </testsuite>
    </testsuites>
</phpunit>
