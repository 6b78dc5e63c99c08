"""A look at the start of a response's body that leaves all of it for the caller."""

import io
import threading
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

import requests
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


def look_ahead(response: requests.Response, max_bytes: int, max_ms: float) -> str:
    """Returns as much of the body as comes in time. A body that ends within the bounds frees its connection."""
    raw = response.raw
    body = _ReadAhead(raw, max_bytes)
    prefix = body.wait(max_ms / 1000)
    response.raw = HTTPResponse(
        body,
        headers=raw.headers,
        status=raw.status,
        version=raw.version,
        reason=raw.reason,
        preload_content=False,
        decode_content=False,
        # The real response beneath checks the length.
        enforce_content_length=False,
        # requests takes cookies from this.
        original_response=raw._original_response,
    )

    encoding = {"content-encoding": raw.headers.get("content-encoding", "")}
    try:
        return (
            HTTPResponse(io.BytesIO(prefix), encoding, preload_content=False).read(max_bytes).decode(errors="replace")
        )
    except HTTPError:
        return ""


class _ReadAhead(io.RawIOBase):
    """A socket cannot be read again after it timed out, so a thread reads, and the wait for that thread times out."""

    def __init__(self, source: HTTPResponse, max_bytes: int) -> None:
        self._source = source
        self._chunks: deque[bytes] = deque()
        self._error: Exception | None = None
        self._enough = threading.Event()
        self._reader = threading.Thread(target=self._read_ahead, args=(max_bytes,), daemon=True)
        self._reader.start()

    def wait(self, seconds: float) -> bytes:
        self._reader.join(seconds)
        self._enough.set()
        return b"".join(self._chunks.copy())

    def readable(self) -> bool:
        return True

    def read1(self, size: int = io.DEFAULT_BUFFER_SIZE) -> bytes | None:
        return self.read(size)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        if not self._chunks:
            self._reader.join()
        if not self._chunks and self._error is not None:
            raise self._error
        chunk = self._chunks.popleft() if self._chunks else self._source.read1(len(target), decode_content=False)
        if len(chunk) > len(target):
            self._chunks.appendleft(chunk[len(target) :])
        size = min(len(chunk), len(target))
        target[:size] = chunk[:size]
        return size

    def close(self) -> None:
        if self._reader.is_alive():
            # This wakes the reader, and fails only if the reader has just finished.
            with suppress(OSError, RuntimeError, ValueError):
                self._source.shutdown()
        self._source.close()
        self._source.release_conn()
        super().close()

    def _read_ahead(self, wanted: int) -> None:
        try:
            while wanted > 0 and not self._enough.is_set():
                chunk = self._source.read1(wanted, decode_content=False)
                if not chunk:
                    return
                self._chunks.append(chunk)
                wanted -= len(chunk)
        except Exception as error:
            self._error = error
