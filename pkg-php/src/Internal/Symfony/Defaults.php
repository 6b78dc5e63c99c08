<?php

declare(strict_types=1);

namespace Holdoff\Internal\Symfony;

use Symfony\Component\HttpClient\HttpClientTrait;
use Symfony\Contracts\HttpClient\HttpClientInterface;

/**
 * The options that a client, and each that it decorates, will add to a request. The host and the credential are
 * usually among them, and the engine needs both before anything is sent. Symfony has no method that tells them, so they
 * are read from the properties that its clients have had since version 4.3.
 *
 * @internal
 */
final class Defaults
{
    use HttpClientTrait;

    private const MOST_DECORATORS = 32;

    /** @var list<array<string, array<string, mixed>>> for each client, outermost first: options by URL pattern */
    private array $layers = [];
    /** @var string|array<string, ?string>|null */
    private string|array|null $baseUri = null;

    public function __construct(HttpClientInterface $client)
    {
        for ($depth = 0; $client !== null && $depth < self::MOST_DECORATORS; $depth++) {
            $fields = [];
            foreach ((array) $client as $name => $value) {
                // The cast puts a class's name before a private property's.
                $fields[preg_replace('/^.*\0/s', '', (string) $name)] = $value;
            }
            $layer = $fields['defaultOptionsByRegexp'] ?? ['' => $fields['defaultOptions'] ?? []];
            $this->layers[] = $layer;
            $this->baseUri ??= $layer[$fields['defaultRegexp'] ?? '']['base_uri'] ?? null;
            $client = current(array_filter($fields, static fn($field) => $field instanceof HttpClientInterface)) ?: null;
        }
    }

    /**
     * @param array<string, mixed> $options
     * @return array{string, array<string, mixed>} the whole URL, and the options as the transport will see them
     */
    public function apply(
        string $method,
        #[\SensitiveParameter] string $url,
        #[\SensitiveParameter] array $options,
    ): array {
        // If there is truly no base, the wrapped client has its own error for that.
        $base = $options['base_uri'] ?? $this->baseUri ?? 'http://unknown.invalid';
        $url = implode('', self::resolveUrl(self::parseUrl($url), is_string($base) ? self::parseUrl($base) : $base));
        foreach ($this->layers as $layer) {
            foreach ($layer as $pattern => $defaults) {
                if (preg_match("{{$pattern}}A", $url)) {
                    $options['query'] = ($options['query'] ?? []) + ($defaults['query'] ?? []);
                    $options = self::mergeDefaultOptions($options + ['extra' => []], $defaults, true);
                    break;
                }
            }
        }
        // Preparing any other body than a string would use it up.
        $body = $options['body'] ?? '';
        $options['body'] = is_string($body) || isset($options['json']) ? $body : '';
        [$parts, $options] = self::prepareRequest($method, $url, $options, HttpClientInterface::OPTIONS_DEFAULTS, true);
        return [implode('', $parts), ['body' => $options['body'] === '' ? $body : $options['body']] + $options];
    }
}
