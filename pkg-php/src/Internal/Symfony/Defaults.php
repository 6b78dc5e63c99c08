<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Holdoff\Internal\Shapes;
use Symfony\Component\HttpClient\HttpClientTrait;
use Symfony\Contracts\HttpClient\HttpClientInterface;

/**
 * The options that a client, and each that it decorates, will add to a request. The host and the credential are
 * usually among them, and the engine needs both before anything is sent. Symfony has no method that tells them, so they
 * are read from the properties that its clients have had since version 4.3.
 *
 * @phpstan-import-type SymfonyOptions from Shapes
 * @phpstan-type Given array{base_uri?: string|array<string, ?string>, query?: array<array-key, mixed>, ...}
 * @internal
 */
final class Defaults
{
    use HttpClientTrait;

    private const MOST_DECORATORS = 32;
    private const UNSET_OPTIONS = HttpClientInterface::OPTIONS_DEFAULTS;

    /** @var list<array<string, Given>> for each client, outermost first: options by URL pattern */
    private array $layers = [];
    /** @var string|array<string, ?string>|null */
    private string|array|null $baseUri = null;

    public function __construct(HttpClientInterface $client)
    {
        for ($depth = 0; $client !== null && $depth < self::MOST_DECORATORS; $depth++) {
            $fields = \get_mangled_object_vars($client);
            // A private property's name comes after its class's.
            $bare = static fn(int|string $name): string => \substr((string) \strrchr("\0$name", "\0"), 1);
            $names = \array_map($bare, \array_keys($fields));
            /**
             * @var array{defaultOptions?: Given, defaultOptionsByRegexp?: array<string, Given>,
             *     defaultRegexp?: string} $known
             */
            $known = \array_combine($names, $fields);
            $this->layers[] = $layer = $known['defaultOptionsByRegexp'] ?? ['' => $known['defaultOptions'] ?? []];
            $this->baseUri ??= $layer[$known['defaultRegexp'] ?? '']['base_uri'] ?? null;
            $client = \current(\array_filter($fields, static fn($one) => $one instanceof HttpClientInterface)) ?: null;
        }
    }

    /**
     * @param array<array-key, mixed> $options
     * @return array{string, SymfonyOptions} the whole URL, and the options as the transport will see them
     */
    public function apply(
        string $method,
        #[\SensitiveParameter] string $url,
        #[\SensitiveParameter] array $options,
    ): array {
        /** @var Given $options */
        // If there is truly no base, the wrapped client has its own error for that.
        $base = $options['base_uri'] ?? $this->baseUri ?? 'http://unknown.invalid';
        /** @var array<string, string> $parts */
        $parts = self::resolveUrl(self::parseUrl($url), \is_string($base) ? self::parseUrl($base) : $base);
        $url = \implode('', $parts);
        foreach ($this->layers as $layer) {
            foreach ($layer as $pattern => $defaults) {
                if (\preg_match("{{$pattern}}A", $url)) {
                    $options['query'] = ($options['query'] ?? []) + ($defaults['query'] ?? []);
                    /** @var Given $options */
                    $options = self::mergeDefaultOptions($options + ['extra' => []], $defaults, true);
                    break;
                }
            }
        }
        // Preparing a body can use it up, and only JSON needs it.
        $body = isset($options['json']) ? [] : ['body' => $options['body'] ?? ''];
        /** @var array{array<string, string>, SymfonyOptions} $prepared */
        $prepared = self::prepareRequest($method, $url, ['body' => ''] + $options, self::UNSET_OPTIONS, true);
        return [\implode('', $prepared[0]), $body + $prepared[1]];
    }
}
