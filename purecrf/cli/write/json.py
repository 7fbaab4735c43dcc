"""One JSON array, of the objects that `jsonl` would write."""

from __future__ import annotations

from . import jsonl


class Writer(jsonl.Writer):
    _separator = "\n"

    def opening(self) -> str:
        return "["

    def text(self, prepared: str) -> str:
        separator, self._separator = self._separator, ",\n"
        return separator + prepared.rstrip("\n")

    def ending(self) -> str:
        return "\n]\n"
