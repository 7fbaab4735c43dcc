"""JSON lines: an object for each sequence."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from ...core.scores import as_text
from ...result import Result
from ..read.records import Example
from .writer import BaseWriter


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        """Where the input was, its own keys, then the results. A key that clashes gets `input_`."""
        record, results = example.record, self.summary.data(example, result)
        data: dict[str, object] = {"file": record.source} if self.options.source else {}
        data["line"] = record.line
        reserved = {*self.summary.reserved_keys, *results}
        names = {name for name, _ in example.fields}
        for name, value in example.fields:
            key = name
            while key in data or key in reserved or (key != name and key in names):
                key = f"input_{key}"
            if name or value != "":  # a spreadsheet may end each row with unnamed, empty cells
                data[key] = value
        return json.dumps({**data, **results}, ensure_ascii=False, default=_plain) + "\n"


def _plain(value: Any) -> object:
    """What JSON can hold of the other values that a feature function may return."""
    if isinstance(value, bytes):
        return as_text(value)
    return sorted(map(as_text, value)) if isinstance(value, Iterable) else float(value)
