"""A line for each line of input: its entities, parted by spaces. It suits word segmenters."""

from __future__ import annotations

from ...result import Result
from ..inputs.records import Example
from . import BaseWriter


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        if not example.record.lines:  # a table with no rows
            return ""
        texts = (example.located(a, b, self.detail.trim)[0] for _, a, b in result.entity_spans)
        words = " ".join(filter(None, texts))
        return words.replace("\r", " ").replace("\n", " ") + "\n"
