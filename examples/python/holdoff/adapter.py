"""The transport adapter. It sends, waits and reports; the engine decides."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Timeout
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError, ProtocolError

from .engine import Engine
from .lookahead import look_ahead
from .plugin import Json

Result = requests.Response | Exception

_call_options: ContextVar[Json | None] = ContextVar("holdoff_call_options", default=None)
_outcomes: WeakKeyDictionary[object, Json] = WeakKeyDictionary()


@runtime_checkable
class _File(Protocol):
    def seekable(self) -> bool: ...
    def seek(self, position: int, /) -> int: ...
    def tell(self) -> int: ...


class HoldoffError(requests.RequestException):
    """The call was never sent. `outcome(error)["retryAt"]` says when to come back."""


def outcome(result: requests.Response | BaseException) -> Json | None:
    """How a call ended, from its response, its error, or the error of `raise_for_status()`."""
    for key in (result, getattr(result, "response", None)):
        if key in _outcomes:
            return _outcomes[key]
    return None


@contextmanager
def call_options(**options: Any) -> Iterator[None]:
    """Options for the calls made in this block, such as `safe=True`."""
    token = _call_options.set({**(_call_options.get() or {}), **options})
    try:
        yield
    finally:
        _call_options.reset(token)


class HoldoffAdapter(HTTPAdapter):
    """Takes holdoff's options by their usual names. Threads and sessions that share one adapter share its limits."""

    def __init__(self, pool_maxsize: int = 32, **options: Any) -> None:
        super().__init__(pool_maxsize=pool_maxsize)
        self._options = options
        self._engine = Engine(options)
        self._replacing = threading.Lock()

    def send(
        self,
        request: requests.PreparedRequest,
        stream: bool = False,
        timeout: Any = None,
        verify: Any = True,
        cert: Any = None,
        proxies: Any = None,
    ) -> requests.Response:
        body = request.body
        file = body if isinstance(body, _File) and body.seekable() else None
        start = 0 if file is None else file.tell()
        begin = {
            "method": request.method,
            "url": request.url,
            "headers": _lines(request.headers),
            "options": _call_options.get() or {},
            "oneShot": file is None and not isinstance(body, str | bytes | None),
        }

        def attempt(timeout_ms: float | None) -> Result:
            if file is not None:
                file.seek(start)
            try:
                return HTTPAdapter.send(self, request, stream, _capped(timeout, timeout_ms), verify, cert, proxies)
            except Exception as error:
                return error

        engine = self._healthy_engine()
        last: Result | None = None
        try:
            with engine.call(begin) as call:
                while (action := engine.next_action(call))[0] != "finish":
                    match action, last:
                        case ("send", fields), _:
                            _discard(last)
                            last = attempt(fields["timeoutMs"])
                            engine.tell(call, *_report(last))
                        case ("showRequest", fields), _:
                            text = _text(body[: fields["maxBytes"]], "utf-8") if isinstance(body, str | bytes) else ""
                            engine.tell(call, "requestBody", {"body": text})
                        case ("showResponse", fields), requests.Response() as response:
                            text = look_ahead(response, fields["maxBytes"], fields["maxMs"])
                            engine.tell(call, "responseBody", {"body": text})
                        case ("hold", fields), requests.Response() as response:
                            look_ahead(response, fields["maxBytes"], fields["maxMs"])
                        case ("invalid", fields), _:
                            raise ValueError(fields["message"])
        except BaseException:
            _discard(last)
            raise
        return _conclude(HoldoffError(action[1]["message"], request=request) if last is None else last, action[1])

    def _healthy_engine(self) -> Engine:
        with self._replacing:
            if self._engine.trap is not None:
                self._engine = Engine(self._options)
            return self._engine


def _conclude(result: Result, finish: Json) -> requests.Response:
    if isinstance(result, requests.Response | requests.RequestException):
        _outcomes[result] = finish["outcome"]
    if isinstance(result, Exception):
        raise result
    return result


def _discard(result: Result | None) -> None:
    if isinstance(result, requests.Response):
        result.close()


def _report(result: Result) -> tuple[str, Json]:
    if isinstance(result, requests.Response):
        return "answered", {"status": result.status_code, "headers": _lines(result.headers)}
    return "failed", {"error": _failure(result)}


def _failure(error: Exception) -> str:
    cause = error.args[0] if isinstance(error, requests.ConnectionError) and error.args else None
    # urllib3 counts a refused connection and a failed look-up of the name as kinds of ConnectTimeoutError.
    if isinstance(cause, MaxRetryError) and isinstance(cause.reason, ConnectTimeoutError):
        return "connect"
    if isinstance(cause, ProtocolError | OSError):
        return "reset"
    return "timeout" if isinstance(error, requests.ReadTimeout) else "unknown"


def _capped(timeout: Any, cap_ms: float | None) -> Any:
    """The caller's timeout, in any form that requests takes, with the engine's on top."""
    if cap_ms is None:
        return timeout
    if isinstance(timeout, Timeout):
        capped = timeout.clone()
    else:
        connect, read = timeout if isinstance(timeout, tuple) else (timeout, timeout)
        capped = Timeout(connect=connect, read=read)
    capped.total = min(capped.total, cap_ms / 1000) if isinstance(capped.total, int | float) else cap_ms / 1000
    return capped


def _lines(headers: Mapping[str, str | bytes]) -> str:
    return "\n".join(f"{_text(name, 'latin-1')}: {_text(value, 'latin-1')}" for name, value in headers.items())


def _text(value: str | bytes, encoding: str) -> str:
    return value if isinstance(value, str) else value.decode(encoding, errors="replace")
