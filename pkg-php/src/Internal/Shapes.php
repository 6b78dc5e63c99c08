<?php

declare(strict_types=1);

namespace Holdoff\Internal;

/**
 * The shapes of arrays that many classes pass around, for the type checker.
 *
 * An output has only the fields that docs/protocol.md gives its kind.
 *
 * @phpstan-type Outcome array{ok: bool, reason: string, processed: 'yes'|'no'|'maybe', attempts: int,
 *     waitedMs: int|float, retryAt: int|null, status: int|null, code: string|null, requestId: string|null}
 * @phpstan-type Event array{type: string, level: string, message: string, reason: string, at: int,
 *     status: int|null, code: string|null, requestId: string|null, ...<string, scalar|null>}
 * @phpstan-type Limits array{store: string, sharing: mixed, limits: list<array<string, mixed>>}
 * @phpstan-type Output array{call?: int, message: string, maxBytes: int, maxMs: float, timeoutMs: float|null,
 *     repeatable: bool, event: Event, outcome: Outcome, exchange: int, key: string, expected: string|null,
 *     next: string|null, ttlMs: int, urgent: bool, value: string, sharing: mixed, limits: list<array<string, mixed>>}
 * @phpstan-type GuzzleOptions array{on_headers?: callable, on_stats?: callable, progress?: callable,
 *     sink?: string|resource|\Psr\Http\Message\StreamInterface, curl?: array<int, mixed>, timeout?: int|float,
 *     read_timeout?: int|float, stream?: bool, synchronous?: bool, delay?: int|float, holdoff?: mixed,
 *     __redirect_count?: int}
 * @phpstan-type SymfonyOptions array{headers: list<string>, body: mixed, buffer: bool|resource|\Closure,
 *     timeout: float, max_duration: float, on_progress: callable|null, user_data: mixed,
 *     extra: array{curl?: array<int, mixed>}}
 * @internal
 */
interface Shapes
{
}
