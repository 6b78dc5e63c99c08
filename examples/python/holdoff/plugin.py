"""The engine's Extism plugin, whose two exports docs/protocol.md describes."""

import json
from pathlib import Path
from typing import Any

import extism

Json = dict[str, Any]

WASM_FILE = Path(__file__).resolve().parents[3] / "pkg-php" / "holdoff.wasm"
TRAP_REPORT = "error while executing"


class PluginTrap(RuntimeError):
    """The engine crashed. Its plugin cannot be used again."""


class Plugin:
    """One instance of the plugin, for one thread at a time. Bad input raises ValueError."""

    def __init__(self) -> None:
        self._plugin = extism.Plugin(WASM_FILE.read_bytes(), functions=[])

    def step(self, step: Json) -> Json:
        return self._call("step", step)

    def explain(self, question: Json) -> Json:
        return self._call("explain", question)

    def _call(self, export: str, argument: Json) -> Json:
        text = json.dumps(argument, allow_nan=False, ensure_ascii=False).encode(errors="replace")
        try:
            answer: Json = json.loads(self._plugin.call(export, text))
        except extism.Error as error:
            kind = PluginTrap if str(error).startswith(TRAP_REPORT) else ValueError
            raise kind(str(error)) from None
        return answer
