"""Lets many threads share one engine: each tells it what happened to its call, and waits for what to do next."""

import itertools
import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from .plugin import Json, Plugin, PluginTrap

CLIENT = 1

logger = logging.getLogger("holdoff")
logger.addHandler(logging.NullHandler())


class Engine:
    """An engine with one client, and with what it learns kept in memory."""

    def __init__(self, options: Json) -> None:
        self.trap: PluginTrap | None = None
        self._plugin = Plugin()
        self._changed = threading.Condition()
        self._numbers = itertools.count(1)
        self._actions: dict[int, deque[tuple[str, Json]]] = {}
        self._wake_at: float | None = None
        self._step(
            {"start": {"shared": False, "seed": secrets.randbits(53)}},
            {"open": {"client": CLIENT, "options": options, "context": "process"}},
        )

    @contextmanager
    def call(self, begin: Json) -> Iterator[int]:
        """Begins a call. Leaving the block by an exception, such as KeyboardInterrupt, gives up its place."""
        with self._changed:
            call = next(self._numbers)
            self._actions[call] = deque()
        try:
            self.tell(call, "begin", {"client": CLIENT, "listen": True, **begin})
            yield call
        except BaseException:
            if self.trap is None:
                self.tell(call, "cancel", {})
            raise
        finally:
            with self._changed:
                del self._actions[call]

    def tell(self, call: int, kind: str, fields: Json) -> None:
        self._step({kind: {"call": call, **fields}})

    def next_action(self, call: int) -> tuple[str, Json]:
        """Blocks this thread alone. Whichever thread is waiting when the engine's time comes wakes it."""
        with self._changed:
            while not self._actions[call]:
                wait_s = None if self._wake_at is None else self._wake_at / 1000 - time.monotonic()
                if self.trap is not None or (wait_s is not None and wait_s <= 0):
                    self._step()
                else:
                    self._changed.wait(wait_s)
            return self._actions[call].popleft()

    def _step(self, *inputs: Json) -> None:
        with self._changed:
            if self.trap is not None:
                raise self.trap
            self._changed.notify_all()
            clocks = {"now": time.monotonic() * 1000, "wall": time.time_ns() // 1_000_000}
            try:
                result = self._plugin.step({"engine": "memory", **clocks, "inputs": inputs})
            except PluginTrap as trap:
                self.trap = trap
                raise
            self._wake_at = result["wakeAt"]
            for output in result["outputs"]:
                [(kind, fields)] = output.items()
                self._deliver(kind, fields)

    def _deliver(self, kind: str, fields: Json) -> None:
        if kind == "event":
            level = logging.getLevelNamesMapping().get(fields["event"]["level"].upper(), logging.INFO)
            logger.log(level, "%s", fields["event"]["message"], extra={"holdoff": fields["event"]})
        elif fields.get("call") in self._actions:
            self._actions[fields["call"]].append((kind, fields))
        elif kind == "invalid":
            raise ValueError(fields["message"])
